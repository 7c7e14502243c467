import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { convert, diagnose } from '../../../src/index.ts';
import { encodeProject } from '../../../src/store/layout.ts';
import { chatOf, ROOT } from '../../support/chat-builder.js';
import {
  cdce,
  configDir,
  filesUnder,
  fixture,
  folder,
  home,
  read,
  recordsOf,
  sentContent,
  sentTags,
  write,
  zipOf,
} from '../../support/harness.js';
import { EXPORT, FULL, fromDisk, inMemory, tags } from '../../support/imports.js';
import { png, uuid } from '../../support/session-builder.js';

describe('one chat', () => {
  test.each([{}, { keepTools: true }, { flattenThinking: true }])(
    'with %j it sends the branch on screen, whole, and nothing private',
    async (options) => {
      const session = read((await convert(FULL, options)).path);
      expect(sentTags(session)).toEqual(tags(8));
      expect(session).not.toMatch(/PRIVATE|ABANDONED|start_timestamp/);
      expect(session).toContain('(https://example.com/frost)');
      expect(session.includes('<thinking>\\nFrost matters first.')).toBe(Boolean(options.flattenThinking));
      expect(session.match(/"type":"tool_result"/g)?.length).toBe(options.keepTools ? 6 : undefined);
      expect(sentContent(session)[0].flatMap(({ source }) => source?.media_type ?? [])).toEqual([
        'image/png',
        'application/pdf',
      ]);
      expect((await diagnose(Buffer.from(session), { strict: true })).findings).toEqual([]);
    },
  );

  test('takes the flags of the scripts that it replaces', () => {
    const [cwd, id] = [folder('my app_v1.2'), uuid('chosen')];
    const { status, stdout } = cdce([
      'convert',
      FULL,
      '--cwd',
      cwd,
      '--session-id',
      id,
      '--slug',
      's',
      '--version',
      '9.9.9',
      '--git-branch',
      'dev',
    ]);
    const [title, ...lines] = recordsOf(
      read(path.join(configDir(), 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${id}.jsonl`)),
    );
    expect(title).toMatchObject({ type: 'custom-title', customTitle: 'Plan the garden' });
    for (const line of lines)
      expect(line).toMatchObject({
        cwd,
        sessionId: id,
        slug: 's',
        version: '9.9.9',
        gitBranch: 'dev',
        entrypoint: 'cli',
      });
    expect(new Set(lines.flatMap(({ message }) => message.id?.match(/^msg_.+/) ?? [])).size).toBe(2);
    expect([status, stdout]).toEqual([
      0,
      expect.stringMatching(new RegExp(`fence.jpg[^]*app_v1.2. && claude -r ${id}`)),
    ]);
  });

  test("stamps the project's git branch, and writes nothing on a dry run", async () => {
    write(home('repo/.git/HEAD'), 'ref: refs/heads/beans\n');
    expect(String((await inMemory(chatOf('a', ['x']), { cwd: folder('repo/sub') })).output)).toContain(
      '"gitBranch":"beans"',
    );
    expect(cdce(['convert', FULL, '--dry-run', '--archive', 'archive']).status).toBe(0);
    expect(filesUnder(home())).toEqual(['repo/.git/HEAD']);
  });

  test('encodes project folders as the client does', () => {
    expect(encodeProject('/a b/c.d_e/庭🌱')).toBe('-a-b-c-d-e----');
    expect(encodeProject(`/${'a'.repeat(199)}`)).toHaveLength(200);
    expect(encodeProject(`/${'a'.repeat(200)}`)).toMatch(/^-a{199}-[0-9a-z]{5,6}$/);
  });

  test('gives the same bytes however the file was saved', async () => {
    const chat = chatOf('Café', ['say-001', 'say-002']);
    const spelled = structuredClone(chat);
    Object.assign(spelled.chat_messages[0], {
      created_at: '2026-03-01 00:00:00',
      files: null,
      attachments: null,
      novel: 1,
    });
    spelled.chat_messages[1].created_at = Date.parse(chat.chat_messages[1].created_at) / 1000;
    const saved = Buffer.from(`\ufeff${JSON.stringify(spelled, null, 2).replaceAll('\n', '\r\n')}`);
    expect((await convert(saved)).output).toEqual((await inMemory(chat)).output);
  });

  test('copes with half an emoji, empty messages, a lost parent and a call with no result', async () => {
    const chat = chatOf('odd', [
      'say-001 \ud83d',
      [],
      '',
      [{ type: 'tool_use', name: 'x', input: null }],
      'say-002',
      'say-003',
    ]);
    chat.chat_messages[4].parent_message_uuid = uuid('lost');
    const { output } = await inMemory(chat, { keepTools: true });
    expect([sentTags(output), (await diagnose(output, { strict: true })).findings]).toEqual([tags(3), []]);
  });

  test('in an export it takes the newest branch, an edited first prompt included, and --branch takes another', async () => {
    const chat = chatOf('edited', ['say-001', 'say-002', 'say-003', 'say-004']);
    chat.chat_messages[2].parent_message_uuid = ROOT;
    const { output, branches } = await inMemory(chat);
    expect(sentTags(output)).toEqual(['say-003', 'say-004']);
    expect(sentTags((await inMemory(chat, { branch: branches[0].id.slice(0, 8) })).output)).toEqual(tags(2));
  });

  test('puts an old export in order, and reads its inline tags', async () => {
    const session = read((await convert(EXPORT, { chat: 'seed' })).path);
    expect(sentTags(session)).toEqual(tags(4));
    expect(session).not.toMatch(/antArtifact|A page will do/);
  });

  test.each(filesUnder(fixture('chats/exporters')))("reads a browser exporter's %s", async (name) => {
    const { path: file, carried } = await convert(fixture('chats/exporters', name));
    expect([sentTags(read(file)), carried.images]).toEqual([tags(2), Number(name.includes('image'))]);
  });

  test('finds images in chat-images.zip, and scales one that is too large', async () => {
    write(home('chat-images.zip'), await zipOf({ [`${uuid(1)}.webp`]: png(9000, 9) }));
    const result = await fromDisk(chatOf('zip', [{ files: [{ file_uuid: uuid(1), file_kind: 'image' }] }, 'ok']));
    expect([result.carried.images, result.remarks]).toEqual([1, [expect.stringContaining('9000x9')]]);
    expect((await diagnose(result.path)).findings).toEqual([]);
  });
});
