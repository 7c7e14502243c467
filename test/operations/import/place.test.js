import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { convert, diagnose } from '../../../src/index.ts';
import { chatOf, longChat } from '../../support/chat-builder.js';
import {
  cdce,
  configDir,
  filesUnder,
  fixture,
  folder,
  home,
  install,
  read,
  recordsOf,
  sentContent,
  sentTags,
  write,
} from '../../support/harness.js';
import { EXPORT, FULL, fromDisk, leftOutOf, tags } from '../../support/imports.js';
import { grabbed, PROJECT, projectChat, tool } from '../../support/project-chat.js';
import { png, text, uuid } from '../../support/session-builder.js';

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

describe('importing again', () => {
  const [short, grown] = [2, 4].map((count) => chatOf('again', tags(count)));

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

  test.each([100_000, undefined])('a shortened chat is whole again with a budget of %s', async (maxTokens) => {
    await fromDisk(longChat('long', 8, 1800), { maxTokens: 2000 });
    const { outcome, path: file } = await fromDisk(longChat('long', 8, 1800), { maxTokens });
    expect([outcome, sentContent(read(file)).length]).toEqual(['replaced', 8]);
  });

  test('a transcript that does not match its unchanged session is renewed, once', async () => {
    const again = () => fromDisk(longChat('long', 8, 1800), { maxTokens: 2000 });
    const { transcript } = await again();
    const right = read(transcript);
    write(transcript, `${right}A later message`);
    expect([(await again()).remarks, read(transcript)]).toEqual([[expect.stringContaining('renewed')], right]);
    expect(await again()).toMatchObject({ outcome: 'unchanged', remarks: [] });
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

describe('one chat, one session', () => {
  const [short, grown] = [2, 4].map((count) => chatOf('again', tags(count)));
  const sessions = () => filesUnder(configDir()).filter((name) => /^projects.*\.jsonl$/.test(name));

  test.each([undefined, uuid('chosen')])(
    'an import from a second folder finds the first (id %s)',
    async (sessionId) => {
      const first = await fromDisk(short, { cwd: folder('a'), sessionId });
      const second = await fromDisk(grown, { cwd: folder('b') });
      expect(second).toMatchObject({ outcome: 'extended', path: first.path, cwd: home('a') });
      expect(new Set(recordsOf(read(first.path)).flatMap(({ cwd }) => cwd ?? []))).toEqual(new Set([home('a')]));
      const { stdout } = cdce(['convert', home('chat.json')], { cwd: home('b') });
      expect([stdout, sessions().length]).toEqual([expect.stringContaining(`imported before, in ${home('a')}`), 1]);
    },
  );

  test('imports that run at once in several folders make one session', async () => {
    const input = write(home('chat.json'), short);
    const results = await Promise.all(['a', 'b', 'c'].map((name) => convert(input, { cwd: folder(name) })));
    expect([results.map(({ outcome }) => outcome).sort(), sessions().length]).toEqual([
      ['created', 'unchanged', 'unchanged'],
      1,
    ]);
  });

  test('where the first went on, the second session has an id of its own, from any folder', async () => {
    const first = await fromDisk(short, { cwd: folder('a') });
    const continued = goOn(first.path);
    const fork = await fromDisk(grown, { cwd: folder('b') });
    expect(await fromDisk(grown, { cwd: folder('c') })).toMatchObject({ outcome: 'unchanged', path: fork.path });
    expect([fork.cwd, read(first.path), new Set(sessions().map((name) => name.split('/').at(-1))).size]).toEqual([
      home('b'),
      continued,
      2,
    ]);
  });

  test('a session that went on is reported as it is, and its folder is left alone', async () => {
    const { path: file } = await fromDisk(projectChat());
    goOn(file);
    const before = filesUnder(configDir());
    const result = await convert(grabbed(), { keepTools: true });
    expect([result.outcome, result.carried.toolCalls, filesUnder(configDir())]).toEqual(['unchanged', 4, before]);
    expect(leftOutOf(result)).toEqual({ file: 1, project: 1, 'project document': 2 });
  });

  test.each(['went on', 'is newer'])(
    'where the session %s, the report says that --project did nothing',
    async (why) => {
      const { path: file } = await fromDisk(why === 'went on' ? short : grown);
      if (why === 'went on') goOn(file);
      const inputs = [write(home('short.json'), short), write(home('plot.json'), PROJECT)];
      expect(cdce(['convert', ...inputs, '--project', 'Allotment']).stdout).toMatch(
        /--project had no effect.*--session-id/,
      );
    },
  );

  test('no option and no missing file gives a line id another meaning, or loses a result or an image', async () => {
    const view = tool('view', { path: 'a.png' }, { content: [{ type: 'image', file_uuid: uuid(1) }, text('say-002')] });
    const thought = { type: 'thinking', thinking: 'Hm.' };
    const chat = chatOf('ids', [
      'say-001',
      [...view, thought, ...tool('repl', {}, { content: [text('say-003')] }), text('say-004')],
    ]);
    write(home(`files/${uuid(1)}.png`), png(3, 3));
    const meanings = new Map();
    for (const options of [{}, { keepTools: true }, { keepTools: true, flattenThinking: true }, {}]) {
      const session = read((await fromDisk(chat, options)).path);
      fs.rmSync(home('files'), { recursive: true, force: true });
      expect([sentTags(session), session.match(/"type":"image"/g).length]).toEqual([tags(4), 1]);
      for (const line of recordsOf(session).filter(({ type }) => type === 'user')) {
        expect(line.message).toEqual(meanings.get(line.uuid) ?? line.message);
        meanings.set(line.uuid, line.message);
      }
    }
    expect(meanings.size).toBe(4);
  });

  test('each file comes from whichever import has it', async () => {
    const files = [1, 2].map((n) => ({ file_uuid: uuid(n), file_kind: 'image' }));
    const chat = chatOf('halves', [{ content: [text('Look.')], files }]);
    for (const n of [1, 2]) {
      write(home(`${n}/${uuid(n)}.png`), png(n, n));
      const { path: file } = await fromDisk(chat, { filesDir: home(`${n}`) });
      const sent = sentContent(read(file))[0].flatMap(({ source }) => source?.data ?? []);
      expect(sent).toEqual([1, 2].slice(0, n).map((side) => png(side, side).toString('base64')));
    }
  });
});

describe.each(filesUnder(fixture('imports')))('the session %s', (name) => {
  const chat = JSON.parse(read(FULL));
  const added = chatOf('added', ['say-009', 'say-010']).chat_messages;
  added[0].parent_message_uuid = chat.current_leaf_message_uuid;
  const grown = { ...chat, chat_messages: [...chat.chat_messages, ...added], current_leaf_message_uuid: added[1].uuid };
  const installed = () => install({ id: chat.uuid, bytes: read(fixture('imports', name)) }, '/srv/garden');

  test.each([false, true])(
    'is extended from another folder, with nothing lost or doubled (tools as blocks: %s)',
    async (keepTools) => {
      const file = installed();
      const result = await fromDisk(grown, { keepTools });
      expect(result).toMatchObject({ outcome: 'extended', path: file, cwd: '/srv/garden' });
      const sent = sentContent(read(file));
      expect(JSON.stringify(sent).match(/say-\d+/g)).toEqual([...tags(9), 'say-010']);
      expect(sent.flat().flatMap(({ source }) => source?.media_type ?? [])).toEqual(['image/png', 'application/pdf']);
      expect((await diagnose(file, { strict: true })).verdict).toBe('healthy');
      expect((await fromDisk(grown, { keepTools })).outcome).toBe('unchanged');
    },
  );

  test('is left as it is once it has gone on', async () => {
    const file = installed();
    const continued = goOn(file);
    expect([(await convert(FULL)).outcome, (await fromDisk(grown)).outcome, read(file)]).toEqual([
      'unchanged',
      'forked',
      continued,
    ]);
  });
});

test.each([
  ['scraped-chats.json', '8a933395-b95c-5eb4-ad5e-916883c5ab6e'],
  ['scraped-messages.json', '9b93d862-4d76-580d-b1ee-654f18187c9c'],
])('%s, which has no id, gets the one that 0.1.0 gave it', async (name, id) => {
  expect((await convert(fixture('chats/exporters', name))).sessionId).toBe(id);
});
