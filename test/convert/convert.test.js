import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { convert, diagnose } from '../../src/index.ts';
import { textTokens } from '../../src/session/record/tokens.ts';
import { inertMarkdown } from '../../src/session/text/markdown.ts';
import { encodeProject } from '../../src/store/layout.ts';
import { chatOf, longChat, ROOT } from '../support/chat-builder.js';
import {
  cdce,
  cdceJson,
  configDir,
  filesUnder,
  fixture,
  folder,
  home,
  isPosix,
  read,
  recordsOf,
  sentContent,
  sentTags,
  write,
  zipOf,
} from '../support/harness.js';
import { png, tagsIn, text, uuid } from '../support/session-builder.js';

const FULL = fixture('chats/full/conversation.json');
const EXPORT = fixture('chats/export/conversations.json');
const tags = (count) => Array.from({ length: count }, (_, at) => `say-00${at + 1}`);
const inMemory = (chat, options) => convert(Buffer.from(JSON.stringify(chat)), options);
const fromDisk = (chat, options) => convert(write(home('chat.json'), chat), options);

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

describe('a chat past the budget', () => {
  test.each([
    ['prose', undefined, 3],
    ['CJK', '庭に豆を植える。', 0.8],
    ['code', 'if(a[i]!==0x1F){b+=9;}\n', 2],
  ])('%s resumes from a digest and its latest turns, with all history kept', async (_, filler, charactersPerToken) => {
    const { path: file, transcript, tokens } = await fromDisk(longChat('long', 200, 6000, filler));
    const sent = JSON.stringify(sentContent(read(file)));
    expect(tokens.sent).toBeLessThan(150_000);
    expect(sent.length / charactersPerToken).toBeLessThan(150_000);
    expect(sentContent(read(file))[0][0].text).toContain(transcript);
    expect(sent).toMatch(/say-0 [\s\S]*say-197 [\s\S]*say-198 [\s\S]*say-199 /);
    expect([tagsIn(read(file)).length, tagsIn(read(transcript)).length]).toEqual([200, 200]);
    expect((await diagnose(file, { strict: true })).findings).toEqual([]);
  });

  test.each([0, 1])('message %i, alone over the budget, is sent with its middle cut out', async (at) => {
    const turns = ['say-001', 'say-002'].with(at, `say-00${at + 1} ${'beans '.repeat(200_000)} say-009`);
    const { output, tokens } = await inMemory(chatOf('giant', turns));
    expect(sentTags(output).sort()).toEqual(['say-001', 'say-002', 'say-009']);
    expect(tokens.sent).toBeLessThan(150_000);
  });

  test('a reply of thousands of small blocks is sent with its middle cut out', async () => {
    const blocks = Array.from({ length: 3000 }, (_, at) => text(`step ${at} ${'dig '.repeat(50)}`));
    const { output, tokens } = await inMemory(chatOf('steps', ['Dig.', blocks]));
    expect(JSON.stringify(sentContent(output).at(-1))).toMatch(/step 0 .*left out.*step 2999 /);
    expect(tokens.sent).toBeLessThan(150_000);
  });

  test('the estimate errs high', () => {
    expect(textTokens('the quick brown fox '.repeat(500))).toBeGreaterThan(10_000 / 3.5);
    expect(textTokens('庭'.repeat(10_000))).toBe(15_000);
  });
});

describe('importing again', () => {
  const [short, grown] = [2, 4].map((count) => chatOf('again', tags(count)));
  const goOn = (file) => {
    const line = {
      parentUuid: recordsOf(read(file)).at(-1).uuid,
      type: 'user',
      message: { role: 'user', content: 'say-099' },
      uuid: uuid(99),
      timestamp: '2026-04-01T00:00:00Z',
    };
    fs.appendFileSync(file, `${JSON.stringify(line)}\n`);
    return read(file);
  };

  test('an unchanged or older chat changes nothing, and one that grew is extended', async () => {
    const before = read((await fromDisk(short)).path);
    expect((await fromDisk(short)).outcome).toBe('unchanged');
    const { outcome, path: file } = await fromDisk(grown);
    expect([outcome, read(file).startsWith(before), sentTags(read(file))]).toEqual(['extended', true, tags(4)]);
    expect([(await fromDisk(short)).outcome, sentTags(read(file))]).toEqual(['unchanged', tags(4)]);
  });

  test('a session that went on is never written; new messages from the web make a second one, once', async () => {
    const { path: file } = await fromDisk(short);
    const continued = goOn(file);
    expect((await fromDisk(short, { keepTools: true })).outcome).toBe('unchanged');
    const fork = await fromDisk(grown);
    expect([fork.outcome, sentTags(read(fork.path)), read(file)]).toEqual(['forked', tags(4), continued]);
    expect(await fromDisk(grown)).toMatchObject({ outcome: 'unchanged', path: fork.path });
  });

  test('a long chat that grew sends its new end', async () => {
    await fromDisk(longChat('long', 100, 6000));
    const { outcome, path: file } = await fromDisk(longChat('long', 102, 6000));
    expect([outcome, sentTags(read(file)).at(-1)]).toEqual(['extended', 'say-101']);
  });

  test('an export with no files does not take away the images of an earlier import', async () => {
    const { path: file } = await convert(FULL);
    await convert(EXPORT, { chat: 'garden' });
    expect(JSON.stringify(sentContent(read(file)))).toContain('image/png');
  });

  test('--out never overwrites another file', async () => {
    await expect(fromDisk(short, { out: write(home('notes.txt'), 'mine') })).rejects.toThrow('left alone');
    expect(read(home('notes.txt'))).toBe('mine');
  });
});

describe('exports', () => {
  const chats = JSON.parse(read(EXPORT));
  const unreadable = Buffer.from('never opened');
  const manifest = {
    data_files: ['000', '001'].map((part) => ({
      category: 'conversations',
      filename: `conversations-${part}.zip`,
      export_url: 'http://127.0.0.1:9/',
    })),
  };
  const splitExport = async () => {
    write(home('x/conversations-000.zip'), await zipOf({ 'conversations.json': chats.slice(0, 1) }));
    write(home('x/conversations-001.zip'), await zipOf({ 'conversations.json': chats.slice(1) }));
    write(home('x/light_metadata-000.zip'), unreadable);
    return write(home('x/manifest-1.json'), manifest);
  };
  const singles = Object.fromEntries(chats.map((chat) => [`${chat.name || 'gone'}.json`, chat]));
  const oldZip = () => zipOf({ 'users.json': unreadable, 'projects/a.json': unreadable, 'conversations.json': chats });

  test.each(
    Object.entries({
      json: () => [[EXPORT]],
      stdin: () => [['-'], read(EXPORT)],
      zip: async () => [[write(home('data.zip'), await oldZip())]],
      'zip on stdin': async () => [['-'], await oldZip()],
      'split, by folder': async () => [[path.dirname(await splitExport())]],
      'split, by manifest': async () => [[await splitExport()]],
      'split, by zips': async () =>
        (await splitExport()) && [
          filesUnder(home('x'))
            .filter((name) => name.endsWith('.zip'))
            .map((name) => home('x', name)),
        ],
      'zip of chats': async () => [[write(home('bulk.zip'), await zipOf({ ...singles, 'export_summary.json': {} }))]],
      'folder of chats': () =>
        Object.entries(singles).map(([name, chat]) => write(home('x', name), chat)) && [[home('x')]],
    }),
  )('%s converts whole', async (_, make) => {
    const [inputs, input] = await make();
    const { sessions, shells, failures } = cdceJson(['convert', ...inputs, '--all'], { input });
    expect([sessions.map(({ title }) => title).sort(), shells, failures]).toEqual([
      ['Compost ratios', 'Plan the garden', 'Seed labels'],
      1,
      [],
    ]);
  });

  test('lists, and chooses by id or words; with no clear choice it names the candidates and writes nothing', () => {
    expect(cdce(['convert', EXPORT, '--list']).stdout).toMatch(
      new RegExp(`${chats[0].uuid}  2024-09-01 .* Seed labels`),
    );
    for (const choice of [[], ['--chat', 'l']])
      expect(cdce(['convert', EXPORT, ...choice])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(chats[0].uuid),
      });
    expect(filesUnder(home())).toEqual([]);
    expect(
      cdceJson(['convert', EXPORT, '--chat', 'RATIOS compost', '--chat', chats[0].uuid]).sessions.map(
        ({ chat }) => chat,
      ),
    ).toEqual([chats[1].uuid, chats[0].uuid]);
  });

  test('one bad chat, or a missing part, fails by itself', async () => {
    const file = write(home('mixed.json'), [chats[0], { chat_messages: 5 }, null, chats[1]]);
    expect(cdce(['convert', file, '--all'])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('2 chats; 2 failed'),
    });
    await splitExport();
    fs.rmSync(home('x/conversations-000.zip'));
    expect(cdce(['convert', home('x'), '--all'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('conversations-000.zip'),
    });
  });

  test('a zip with a wrong checksum is refused', async () => {
    const zip = await zipOf({ 'conversation.json': chatOf('sum', ['beans']) }, { compress: false });
    zip.write('leeks', zip.indexOf('beans'));
    await expect(convert(zip)).rejects.toThrow('checksum');
  });
});

describe('--archive', () => {
  test('keeps the original, a transcript with its images, and artifacts in their final state', async () => {
    const { archive } = await convert(FULL, { archive: home('archive') });
    const at = (name) => read(path.join(archive, name));
    expect(JSON.parse(at('conversation.json'))).toEqual(JSON.parse(read(FULL)));
    expect(at('artifacts/Bed plan.md')).toMatch(/beans\n- leeks \$& say-006\n$/);
    expect([at('artifacts/tools/water.py'), at('attachments/beds.txt')]).toEqual(['LITRES = 7\n', 'north 2x4 say-001']);
    expect(at(/!\[image\]\((.*)\)/.exec(at('transcript.md'))[1])).toContain('PNG');
    const { archive: old } = await convert(EXPORT, { chat: 'seed', archive: home('archive') });
    expect(read(path.join(old, 'artifacts/Labels.html'))).toBe('<p>beans, leeks say-004</p>\n');
  });

  test('no name from a chat leads outside it, or overwrites another', async () => {
    const names = ['../../../a', '/a', '..\\..\\a', 'A', 'a/b', 'CON', '\u001b[2J', 'é'.repeat(300)];
    const calls = names.map((name) => ({
      type: 'tool_use',
      name: 'create_file',
      input: { path: name, file_text: name },
    }));
    const chat = {
      ...chatOf('names', [
        { content: [text('x')], attachments: names.map((name) => ({ file_name: name, extracted_content: name })) },
        calls,
      ]),
      uuid: '../../evil',
    };
    const { archive } = await inMemory(chat, { archive: home('deep/archive') });
    expect(filesUnder(home())).toHaveLength(2 + 2 * names.length);
    expect([path.dirname(archive), filesUnder(archive).length]).toEqual([home('deep/archive'), 2 + 2 * names.length]);
  });

  test.runIf(isPosix)('does not write through a symbolic link', async () => {
    fs.symlinkSync(folder('elsewhere'), path.join(folder('archive'), uuid('Plan the garden')));
    await expect(convert(FULL, { archive: home('archive') })).rejects.toThrow('symbolic link');
    expect(filesUnder(home('elsewhere'))).toEqual([]);
  });

  test.each([
    ['<img src=x> and `<b>`', '\\<img src=x> and `<b>`'],
    [
      '![t](https://example.com/t.png) [a](javascript:x) [b](https://example.com)',
      '!\\[t](https://example.com/t.png) [a]\\(javascript:x) [b](https://example.com)',
    ],
    ['```html\n<b>\n```\n<b>', '```html\n<b>\n```\n\\<b>'],
    ['````\nopen\n```', '````\nopen\n```\n````'],
    ['- a\n  ```\n<script>', '- a\n```\n<script>\n```'],
  ])('in Markdown, %j stays text', (given, written) => expect(inertMarkdown(given)).toBe(written));
});
