import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { convert, diagnose, move, trim, undo } from '../../../src/index.ts';
import { chatOf } from '../../support/chat-builder.js';
import {
  cdceJson,
  configDir,
  filesUnder,
  folder,
  home,
  read,
  sentContent,
  sentTags,
  write,
  zipOf,
} from '../../support/harness.js';
import { fromDisk, inMemory, leftOutOf, sentText, storedBy, tags } from '../../support/imports.js';
import {
  BINARY,
  create,
  grabbed,
  OUTPUTS,
  PROJECT,
  present,
  projectChat,
  send,
  shell,
  tool,
} from '../../support/project-chat.js';
import { uuid } from '../../support/session-builder.js';

const pathOf = ({ stored }, name) => stored.find((file) => file.path.endsWith(name)).path;
const contentsUnder = (root) => Object.fromEntries(filesUnder(root).map((name) => [name, read(path.join(root, name))]));

function expectWhole(result) {
  expect(fs.readFileSync(pathOf(result, 'planner.xlsx')).equals(BINARY)).toBe(true);
  expect(storedBy(result)).toMatchObject({
    'outputs/notes.md': 'final notes\n',
    'outputs/Frost report.md': expect.stringContaining('3. [Soil'),
    'project/site rules.md': 'No hoses after nine.\n',
    'project/survey.pdf': expect.stringContaining('%PDF'),
  });
  for (const { path: file } of result.stored) expect(sentText(result)).toContain(file);
  expect([sentText(result).includes(PROJECT.prompt_template), result.project]).toEqual([true, 'Allotment']);
}

describe('a project chat with files', () => {
  test.each(['folder', 'zip', 'archive'])('from a %s is kept with the session, which says where', async (from) => {
    let input = grabbed();
    if (from === 'zip') {
      const entries = filesUnder(input).map((name) => [`chat/${name}`, fs.readFileSync(path.join(input, name))]);
      input = write(home('chat.zip'), await zipOf(Object.fromEntries(entries)));
    } else if (from === 'archive')
      input = (await convert(input, { archive: home('archive'), configDir: home('other') })).archive;
    const result = await convert(input, { cwd: folder('work') });
    expectWhole(result);
    expect(sentContent(read(result.path))[0][0].text).toMatch(
      /Allotment[\s\S]*on clay[\s\S]*litres[\s\S]*site rules\.md/,
    );
    expect([sentTags(read(result.path)), result.leftOut, filesUnder(home('work'))]).toEqual([tags(4), [], []]);
    expect((await diagnose(result.path, { strict: true })).findings).toEqual([]);
    expect(await convert(input, { cwd: home('work') })).toMatchObject({ outcome: 'unchanged', remarks: [] });
  });

  test('keeps its instructions and its list of files when the rest is digested, by the import or by a later trim', async () => {
    const input = grabbed(projectChat(Array.from({ length: 80 }, () => 'Dig the bed over. '.repeat(100))));
    const short = await convert(input, { maxTokens: 8000 });
    expect([sentText(short).includes('say-004'), short.tokens.sent < 8000]).toEqual([false, true]);
    expectWhole(short);
    const whole = await convert(input, { sessionId: uuid('whole') });
    for (const maxTokens of [12_000, 6000]) await trim(whole.path, { maxTokens });
    expectWhole(whole);
    expect((await diagnose(whole.path, { strict: true })).findings).toEqual([]);
  });

  test('loses nothing to a later import that has neither files nor project', async () => {
    await convert(grabbed());
    expect((await fromDisk(projectChat())).outcome).toBe('unchanged');
    const grown = await fromDisk(projectChat(['More. say-005', 'Yes. say-006']));
    expectWhole(grown);
    expect([grown.outcome, grown.leftOut]).toEqual(['extended', []]);
  });

  test('keeps a fetched file in the archive too', async () => {
    await convert(grabbed(), { archive: home('archive') });
    const { archive } = await fromDisk(projectChat(), { archive: home('archive') });
    expect(read(path.join(archive, 'artifacts/notes.md'))).toBe('final notes\n');
  });

  test('keeps a fetched file beside a later replay of it', async () => {
    await convert(grabbed());
    const later = await fromDisk(projectChat(['Again.', create('notes.md', 'third text\n')]));
    expect(storedBy(later)).toMatchObject({
      'outputs/notes.md': 'final notes\n',
      'outputs/notes-2.md': 'third text\n',
    });
    expect(sentText(later)).toMatch(/an earlier version\): .*notes\.md/);
  });

  test.each([
    ['a look', shell(`cat ${OUTPUTS}/notes.md`), 'original', 'original'],
    ['sed', shell(`sed -i s/final/last/ ${OUTPUTS}/notes.md`), 'outdated', 'original'],
    ['a redirect', shell(`echo > ${OUTPUTS}/planner.xlsx`), 'original', 'outdated'],
    ['an edit', tool('str_replace', { path: `${OUTPUTS}/notes.md`, old_str: 'final' }), 'outdated', 'original'],
    ['an unknown program', shell('make'), 'outdated', 'outdated'],
  ])('marks the fetched files that %s in a later message may have changed', async (_, calls, ...states) => {
    const options = { archive: home('archive') };
    await convert(grabbed(), options);
    const later = await fromDisk(projectChat(['Again.', calls]), options);
    const elsewhere = await convert(later.archive, { configDir: home('other') });
    for (const result of [later, elsewhere, await fromDisk(projectChat(['Again.', calls, 'More.', 'Yes.']), options)]) {
      expectWhole(result);
      expect(result.stored.flatMap(({ what, state }) => (what === 'file' ? state : []))).toEqual(states);
      expect(sentText(result).match(/possibly stale/g) ?? []).toHaveLength(
        states.filter((state) => state === 'outdated').length,
      );
    }
    expect(read(path.join(later.archive, 'artifacts/notes.md'))).toBe('final notes\n');
  });

  test('replays a later edit of a fetched file whose text the replay had', async () => {
    write(path.join(grabbed(), 'files/sandbox-1.bin'), 'first draft\n');
    await convert(home('grabbed'));
    const edit = tool('str_replace', { path: `${OUTPUTS}/notes.md`, old_str: 'first', new_str: 'second' });
    expect(storedBy(await fromDisk(projectChat(['Again.', edit])))).toMatchObject({
      'outputs/notes.md': 'first draft\n',
      'outputs/notes-2.md': 'second draft\n',
    });
  });

  test('lends a second session its project, files and uploads, as copies', async () => {
    const withUpload = (more) => {
      const chat = projectChat(more);
      chat.chat_messages[0].files = ['a.txt', 'b.bin'].map((name) => ({ file_uuid: uuid(name), file_name: name }));
      return chat;
    };
    write(home(`grabbed/files/${uuid('a.txt')}.txt`), 'uploaded words');
    write(home(`grabbed/files/${uuid('b.bin')}.bin`), BINARY);
    const first = await convert(grabbed(withUpload()));
    fs.appendFileSync(first.path, `${JSON.stringify({ type: 'user', uuid: uuid(9), message: { content: 'On.' } })}\n`);
    const fork = await fromDisk(withUpload(['More.', 'Yes.']));
    expect([fork.outcome, storedBy(fork)]).toEqual(['forked', storedBy(first)]);
    fs.rmSync(first.path.replace('.jsonl', ''), { recursive: true });
    expectWhole(fork);
    expect(sentText(fork)).toContain('uploaded words');
    expect(sentText(fork)).not.toContain(first.sessionId);
  });

  test('changes with its session, and is undone with it', async () => {
    const { path: file, sessionId } = await fromDisk(projectChat());
    const before = contentsUnder(path.dirname(file));
    expect(before[`${sessionId}/outputs/notes.md`]).toBe('first draft\n');
    expectWhole(await convert(grabbed()));
    await undo(sessionId);
    expect(contentsUnder(path.dirname(file))).toEqual(before);
  });

  test('never overwrites a file that was edited, and writes one again that is gone', async () => {
    const first = await convert(grabbed());
    write(pathOf(first, 'notes.md'), 'my edit\n');
    fs.rmSync(pathOf(first, 'planner.xlsx'));
    expect((await convert(grabbed())).outcome).toBe('unchanged');
    expect([read(pathOf(first, 'notes.md')), fs.statSync(pathOf(first, 'planner.xlsx')).size]).toEqual([
      'my edit\n',
      BINARY.length,
    ]);
    write(home('grabbed/files/sandbox-1.bin'), 'newer notes\n');
    expect(storedBy(await convert(home('grabbed')))).toMatchObject({
      'outputs/notes.md': 'my edit\n',
      'outputs/notes-2.md': 'newer notes\n',
    });
  });

  test('moves with its session, and is found there', async () => {
    const { sessionId } = await convert(grabbed(), { cwd: folder('a') });
    await move([sessionId], { cwd: folder('b') });
    const again = await convert(grabbed(), { cwd: home('a') });
    expectWhole(again);
    expect([again.outcome, again.cwd]).toEqual(['unchanged', home('b')]);
  });

  test('writes nothing on a dry run, and as bytes counts the files that have no place', async () => {
    await convert(grabbed(), { dryRun: true });
    const result = await convert(fs.readFileSync(home('grabbed/conversation.json')), {
      filesDir: home('grabbed/files'),
    });
    expect([filesUnder(configDir()), result.stored, leftOutOf(result)]).toEqual([
      [],
      [],
      { artifact: 1, file: 2, 'project document': 2 },
    ]);
    expect(sentText(result)).toContain(PROJECT.prompt_template);
  });

  test.each([undefined, 'nonsense', { ...PROJECT, docs: 5 }])(
    'is imported without a project that came as %j',
    async (cdce_project) => {
      const result = await convert(grabbed({ ...projectChat(), cdce_project }));
      expect([sentTags(read(result.path)), result.leftOut]).toMatchObject([
        tags(4),
        [{ what: 'project', names: ['Allotment'] }],
      ]);
    },
  );
});

test('no name from a chat leads out of the folder, clashes, or is refused by Windows', async () => {
  const names = [
    '../../../../a',
    'a',
    'A',
    'a/b',
    'B/c',
    'b/C',
    '..\\..\\x',
    'CON',
    'nul .txt',
    'com¹.txt',
    'dot.',
    'a:b?',
    '\u001b[2J\n',
  ];
  names.push('caf\u00e9', 'cafe\u0301', `${'é '.repeat(300)}.txt`, `${'deep'.repeat(45)}/`.repeat(12), '', '\ud83d');
  for (const [at, name] of names.entries()) write(home(`files/${uuid(at)}.bin`), `content ${at} ${name.length}`);
  const docs = names.map((filename, at) => ({ filename, content: `document ${at}` }));
  const chat = chatOf('names', ['Go.', names.flatMap((name, at) => send(name, uuid(at)))]);
  const result = await fromDisk({ ...chat, cdce_project: { ...PROJECT, docs } });
  const files = filesUnder(result.path.replace('.jsonl', ''));
  expect(filesUnder(home())).toHaveLength(3 * names.length + 2);
  expect(new Set(files.map((name) => name.normalize().toLowerCase())).size).toBe(2 * names.length);
  expect(new Set(Object.values(storedBy(result))).size).toBe(2 * names.length);
  for (const file of files) expect(Buffer.byteLength(file)).toBeLessThan(420);
  for (const part of files.flatMap((name) => name.split('/')))
    expect(part).not.toMatch(/^(con|nul|com.) *(\.|$)|[. ]$|[<>:"\\|?*\p{Cc}]/iu);
});

test('a damaged file in a zip is left out alone', async () => {
  const chat = chatOf('zip', ['Go.', [...send('a.bin'), ...send('b.bin')]]);
  const files = {
    [`files/${uuid('a.bin')}.bin`]: Buffer.from('beans'),
    [`files/${uuid('b.bin')}.bin`]: Buffer.alloc(0),
  };
  const zip = await zipOf({ 'conversation.json': chat, ...files }, { compress: false });
  zip.write('leeks', zip.indexOf('beans'));
  const result = await convert(write(home('chat.zip'), zip));
  expect([storedBy(result), result.leftOut]).toMatchObject([
    { 'outputs/b.bin': '' },
    [{ reason: expect.stringContaining('checksum') }],
  ]);
});

test('an output that was downloaded by hand is found by its name', async () => {
  const chat = chatOf('hand', ['Go.', present('tables/yield.csv')]);
  write(home('chat/outputs/tables/yield.csv'), 'a,b');
  const beside = await convert(write(home('chat/conversation.json'), chat));
  const given = await inMemory(chat, { filesDir: home('chat'), out: home('out/s.jsonl') });
  expect([beside, given].map(({ stored }) => [stored[0].name, read(stored[0].path)])).toEqual(
    Array(2).fill([`${OUTPUTS}/tables/yield.csv`, 'a,b']),
  );
});

test('a delivered JSONL file is not taken for a session', async () => {
  const { path: file } = await fromDisk(chatOf('data', ['Go.', create('rows.jsonl', '{"type":"user"}\n{"torn')]));
  expect(cdceJson(['doctor', '--all']).files.map((each) => each.path)).toEqual([file]);
});
