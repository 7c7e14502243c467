import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import {
  beside,
  commandFor,
  eventually,
  fakeClient,
  guardFile,
  offeredId,
  runHook,
  sessionsBeside,
} from '../support/guard.js';
import {
  brokenSession,
  cdce,
  cdceJson,
  install,
  isPosix,
  read,
  recordsOf,
  sentTags,
  session,
  write,
} from '../support/harness.js';
import { overlongSession } from '../support/long-session.js';
import { family, goOn } from '../support/projects.js';
import { sentRecords } from '../support/reader.js';
import { media, png, text } from '../support/session-builder.js';

const healthy = () => session('healthy', (s) => [s.toolTurn(), s.turn()]);
const LATER = ['say-901', 'say-902'];
const mtimeOf = (file) => Math.round(fs.statSync(file).mtimeMs);
const status = () => cdceJson(['guard', 'status']);

/** Appends what `writeLines` adds to a session, as its client would. */
function append(file, s, writeLines) {
  const before = s.bytes.length;
  writeLines();
  fs.appendFileSync(file, s.bytes.subarray(before));
}

/** The newest client resumes at an old turn, so a prompt typed there looks like a rewind. */
function withStalePointer() {
  let stale;
  const s = session('stale', (s) => {
    s.turn();
    stale = s.rewound().at(-1).uuid;
    s.meta('last-prompt', { leafUuid: stale });
    s.turn();
  });
  return { s, stale };
}

describe.runIf(isPosix)('with the guard on', () => {
  beforeEach(() => void cdce(['guard', 'on']));

  test('a healthy session is told nothing, and is not written', async () => {
    const [file, client] = [install(healthy()), fakeClient()];
    const before = fs.statSync(file);
    expect([client.resume(file), client.hook('UserPromptSubmit', file), client.hook('Stop', file)]).toEqual([
      '',
      '',
      '',
    ]);
    await client.kill();
    expect([fs.statSync(file).ino, fs.statSync(file).ctimeMs]).toEqual([before.ino, before.ctimeMs]);
    expect([sessionsBeside(file).length, status()]).toMatchObject([1, { recent: [], failures: [] }]);
  });

  test('a session that was found sound is checked again once it has changed', async () => {
    const s = healthy();
    const [file, first] = [install(s), fakeClient()];
    first.resume(file);
    await first.kill();
    write(file, read(file).replace(`"parentUuid":"${s.lines.at(-3).uuid}`, `"parentUuid":"${s.newId()}`));
    expect(fakeClient().resume(file)).toContain('the model is missing 4 of its 6 messages');
  });

  test('a kill is followed by one undoable repair of the session and its subagent, at the same file time', async () => {
    const { s, file, agent } = family();
    const [damaged, client] = [[read(file), read(agent)], fakeClient()];
    client.hook('Stop', file);
    const time = mtimeOf(file);
    expect(read(file)).toBe(damaged[0]);
    await client.kill();
    expect([sentTags(read(file)), mtimeOf(file), read(agent) === damaged[1]]).toEqual([s.expected, time, false]);
    const [{ command, ...event }] = status().recent;
    expect(event).toMatchObject({ kind: 'repaired', path: file, message: expect.stringContaining('parent-chain') });
    cdce(command.split(' ').slice(1));
    expect([read(file), read(agent), status().recent[0].command]).toEqual([...damaged, undefined]);
  });

  test('a session waits for the last of two clients', async () => {
    const s = brokenSession();
    const [file, one, two] = [install(s), fakeClient(), fakeClient()];
    expect(offeredId(one.resume(file))).toBe(offeredId(two.resume(file)));
    await one.kill();
    expect(read(file)).toBe(String(s.bytes));
    await two.kill();
    expect([sentTags(read(file)), sessionsBeside(file).length]).toEqual([s.expected, 1]);
  });

  test("/clear lets go of a session, though the old client's entry still names it", async () => {
    const s = brokenSession();
    const [file, client] = [install(s), fakeClient({ isOld: true })];
    client.resume(file);
    client.hook('SessionStart', beside(file, s.newId()), { source: 'clear' });
    await eventually(() => expect(sentTags(read(file))).toEqual(s.expected));
  });

  test('the next watcher repairs what one that died with its client left', async () => {
    const s = brokenSession();
    const [file, client] = [install(s), fakeClient()];
    client.resume(file);
    process.kill(JSON.parse(read(guardFile(`clients/${client.pid}.json`))).watcher.pid, 'SIGKILL');
    await client.kill();
    fakeClient().resume(install(healthy()));
    await eventually(() => expect(sentTags(read(file))).toEqual(s.expected));
  });

  test('a prompt typed at the wrong end reaches the copy with no hook, and the original at the end', async () => {
    const { s, stale } = withStalePointer();
    const [file, client] = [install(s), fakeClient()];
    const message = client.resume(file);
    const copy = beside(file, offeredId(message));
    expect([message, sentTags(read(copy))]).toEqual([expect.stringContaining('missing 2 of its 4'), s.expected]);
    s.tip = stale;
    append(file, s, () => s.turn());
    await eventually(() => expect(sentTags(read(copy))).toEqual(s.expected));
    expect([offeredId(client.hook('UserPromptSubmit', file)), mtimeOf(copy) < mtimeOf(file)]).toEqual([
      offeredId(message),
      true,
    ]);
    await client.kill();
    expect([sentTags(read(file)), fs.existsSync(copy)]).toEqual([s.expected, false]);
  });

  test('a rewind in the damaged session stays one', async () => {
    const s = brokenSession();
    const fork = s.tip;
    s.unsent(() => s.turn());
    const [file, client] = [install(s), fakeClient()];
    client.resume(file);
    s.tip = fork;
    append(file, s, () => s.turn());
    await client.kill();
    expect(sentTags(read(file))).toEqual(s.expected);
  });

  test("the guard's stored messages are left out of the repair", async () => {
    const s = brokenSession();
    const [file, client] = [install(s), fakeClient()];
    const content = client.resume(file);
    append(file, s, () => [
      s.link({ type: 'attachment', attachment: { type: 'hook_system_message', content } }),
      s.turn(),
    ]);
    await client.kill();
    expect([sentTags(read(file)), read(file).includes('/resume')]).toEqual([s.expected, false]);
  });

  test('once the copy is taken up both ids lead to all that was said, and -c to the copy', async () => {
    const s = brokenSession();
    const [file, client] = [install(s), fakeClient()];
    const copy = beside(file, offeredId(client.resume(file)));
    expect(client.resume(copy)).toBe('');
    goOn(copy);
    await client.kill();
    for (const each of [file, copy]) expect(sentTags(read(each))).toEqual([...s.expected, ...LATER]);
    expect(mtimeOf(copy)).toBeGreaterThan(mtimeOf(file));
    goOn(copy, { tag: 'say-91' });
    // A client appends metadata as it opens a file.
    fs.appendFileSync(file, '{"type":"mode"}\n');
    const message = fakeClient().resume(file);
    expect(message).toMatch(/another id.*missing 2 of/);
    goOn(file, { tag: 'say-92' });
    const all = [...s.expected, ...LATER, 'say-911', 'say-912', 'say-921', 'say-922'];
    await eventually(() => expect(sentTags(read(beside(file, offeredId(message))))).toEqual(all));
  });

  test.each(['at launch', 'from inside'])('a fork of a damaged session, made %s, gets its history', async (how) => {
    const s = brokenSession();
    const [file, client] = [install(s), fakeClient()];
    if (how === 'from inside') client.resume(file);
    const fork = beside(file, s.newId());
    const loaded = sentRecords(s.bytes).map((record, at) => (at ? record : { ...record, parentUuid: null }));
    write(fork, loaded.map((record) => `${JSON.stringify(record)}\n`).join(''));
    client.enter(path.basename(fork, '.jsonl'));
    const message = client.hook('SessionStart', fork, { source: 'fork' });
    expect(message).toContain('the fork of a damaged one');
    goOn(fork);
    await eventually(() => expect(sentTags(read(beside(file, offeredId(message))))).toEqual([...s.expected, ...LATER]));
    await client.kill();
    expect(sentTags(read(fork))).toEqual([...s.expected, ...LATER]);
  });

  test('a fork of a healthy session is told nothing', () => {
    const s = healthy();
    const fork = write(beside(install(s), s.newId()), s.bytes);
    expect(fakeClient().hook('SessionStart', fork, { source: 'fork' })).toBe('');
  });

  test('a line that the repair removed does not make the original seem to be ahead', () => {
    const s = session('blank', (s) => [s.turn(), s.ask(), s.reply([text(s.tag()), text('')])]);
    const [file, client] = [install(s), fakeClient()];
    const copy = beside(file, offeredId(client.resume(file)));
    expect(fakeClient().resume(copy)).toBe('');
  });

  test('an original that has gone on by itself is not overwritten', async () => {
    const s = brokenSession();
    const [file, client] = [install(s), fakeClient()];
    const copy = beside(file, offeredId(client.resume(file)));
    client.resume(copy);
    await eventually(() => expect(status().recent).toHaveLength(1));
    goOn(file);
    goOn(copy, { tag: 'say-91' });
    await client.kill();
    expect(sentTags(read(file))).toEqual([...s.expected, ...LATER]);
  });

  test('a client that may have read the file just before its repair loses nothing either', async () => {
    const { s, stale } = withStalePointer();
    const [file, first, second] = [install(s), fakeClient(), fakeClient()];
    first.resume(file);
    await first.kill();
    const known = guardFile(`known/${s.id}.json`);
    write(known, { ...JSON.parse(read(known)), repairedAt: Date.now() + 60_000 });
    expect(second.resume(file)).toMatch(/repaired while it was being loaded[\s\S]*\/resume/);
    s.tip = stale;
    append(file, s, () => s.turn());
    await second.kill();
    expect(sentTags(read(file))).toEqual(s.expected);
  });

  test('an API error that a repair cures is told at the next prompt, and an outage is not', () => {
    const s = healthy();
    const [file, client] = [install(s), fakeClient()];
    client.resume(file);
    append(file, s, () => [s.ask(), s.apiError('API Error: 529 Overloaded')]);
    expect(client.hook('UserPromptSubmit', file)).toBe('');
    append(file, s, () => {
      s.reply([text(''), text(s.tag())]);
      s.ask();
      s.apiError('API Error: 400 messages: text content blocks must be non-empty');
    });
    const copy = beside(file, offeredId(client.hook('UserPromptSubmit', file)));
    expect([sentTags(read(copy)), read(copy).includes('"text":""')]).toEqual([s.expected, false]);
  });

  test('a session that is too long gets a trimmed copy, and is itself never trimmed', async () => {
    const s = overlongSession();
    const [file, client] = [install(s), fakeClient()];
    const message = client.hook('UserPromptSubmit', file);
    expect(message).toMatch(/too long[\s\S]*trimmed to fit/);
    expect(
      recordsOf(read(beside(file, offeredId(message)))).some(({ subtype }) => subtype === 'compact_boundary'),
    ).toBe(true);
    await client.kill();
    expect([read(file) === String(s.bytes), fs.readdirSync(path.dirname(file))]).toEqual([true, [`${s.id}.jsonl`]]);
    expect(status().recent).toMatchObject([{ kind: 'left', message: 'context-size' }]);
  });

  test('an image at which the refusals began is left out of the copy alone, and saved', () => {
    const s = session('image', (s) => {
      s.turn();
      s.ask([text(s.tag()), media(png(4, 4))]);
      s.apiError(
        'API Error: 400 {"type":"error","error":{"type":"invalid_request_error","message":"Invalid request"}}',
      );
    });
    const file = install(s);
    const id = offeredId(fakeClient().hook('UserPromptSubmit', file));
    expect([read(beside(file, id)).includes('base64'), read(file)]).toEqual([false, String(s.bytes)]);
    expect(fs.readdirSync(path.join(path.dirname(file), id, 'media'))).toHaveLength(1);
  });

  test('near the window, the user is told once what a trim would free', () => {
    const s = session('full', (s) => {
      for (let turn = 1; turn <= 30; turn++)
        s.toolTurn({}, { content: 'bed of beans '.repeat(1300) }).at(-1).message.usage.input_tokens = turn * 5000;
    });
    const [file, client] = [install(s), fakeClient()];
    const stop = (context_window_size) => client.hook('Stop', file, { context_window: { context_window_size } });
    expect([stop(1_000_000), stop(200_000), stop(200_000), read(file) === String(s.bytes)]).toEqual([
      '',
      expect.stringMatching(/A trim would free about \d+,\d+[\s\S]*cdce trim \S+ --max-tokens \d+/),
      '',
      true,
    ]);
  });

  test.each(['', 'nonsense', '[]', { session_id: '../x', transcript_path: '/x.jsonl' }])(
    'the input %j blocks nothing, and shows in status',
    (input) => {
      expect(runHook(commandFor('UserPromptSubmit'), input)).toMatchObject({ status: 0, stdout: '', stderr: '' });
      expect(cdce(['guard', 'status']).stdout).toMatch(/Failures:\n.*a hook's input/);
    },
  );
});
