import fs from 'node:fs';
import { expect, test } from 'vitest';
import { cdce, cdceJson, install, read, recordsOf, sentContent, sentTags, session } from '../../support/harness.js';
import { listing, work } from '../../support/long-session.js';
import { media, png, SessionBuilder, text } from '../../support/session-builder.js';
import { holds, shelved, stubPaths, trimmed } from '../../support/trimming.js';

/** Appends to the file as a client does that resumed it, from its last line or from `tip`. */
function goOn(s, file, writeLines, tip = recordsOf(read(file)).findLast(({ uuid }) => uuid).uuid) {
  Object.assign(s, { lines: [], tip });
  writeLines(s);
  fs.appendFileSync(file, s.bytes);
}

const boundaries = (file) => recordsOf(read(file)).filter(({ cdceTrim }) => cdceTrim?.scale).length;

test.each(['25%', '30k', 4000])('a second trim to %s writes nothing', async (budget) => {
  const file = install(session('twice', (s) => work(s, 40)));
  await trimmed(file, budget);
  const once = read(file);
  expect(cdceJson(['trim', file, '--max-tokens', String(budget)]).files[0].changes).toEqual([]);
  expect(read(file)).toBe(once);
});

test.each([
  ['small', 0],
  ['large', 6e6],
])('in a %s file, later trims leave one set of copies, with stubs made from the originals', async (_, padding) => {
  const s = session('again', (s) => {
    s.unsent(() => [s.ask('The very first prompt'), s.reply([text('x'.repeat(padding + 1))])]);
    s.compact();
    work(s, 20);
  });
  const file = install(s);
  const states = [];
  for (let round = 1; round <= 3; round++) {
    states.push(read(file));
    const { sent, transcript } = await trimmed(file, 25_000);
    expect(sent.match(/say-\d+/g)).toEqual(s.expected);
    expect([boundaries(file), read(file).split('say-002').length - 1]).toEqual([1, 2]);
    expect(shelved(sent)).toContain(listing('bed-0'));
    expect(shelved(sent)).not.toContain('[cdce');
    expect(
      read(transcript)
        .replace(/^# .*/, '')
        .match(/The very first prompt|say-\d+/g),
    ).toEqual(['The very first prompt', ...s.expected]);
    if (round < 3) goOn(s, file, (s) => work(s, 10, round * 100));
  }
  cdce(['undo', file]);
  expect(read(file) === states.at(-1)).toBe(true);
  expect(stubPaths(JSON.stringify(sentContent(read(file)))).filter((path) => !fs.existsSync(path))).toEqual([]);
});

test('a rewind into the copies holds', async () => {
  const s = session('rewound', (s) => work(s, 20));
  const file = install(s);
  await trimmed(file, '50%');
  const { uuid } = recordsOf(read(file)).findLast(({ message }) => message?.content[0].text === 'Reply say-030');
  s.expected.length = 30;
  goOn(s, file, (s) => work(s, 10, 100), uuid);
  expect((await trimmed(file, 15_000)).sent.match(/say-\d+/g)).toEqual(s.expected);
});

test('an image that was taken out of a copy does not come back', async () => {
  const s = session('dropped', (s) => [work(s, 20), s.ask([text(s.tag()), media(png(40, 40))]), s.reply()]);
  const file = install(s);
  expect((await trimmed(file, '50%')).sent).toContain('base64');
  cdce(['fix', file, '--drop-media']);
  expect((await trimmed(file, '25%')).sent).not.toContain('base64');
});

test('a fork that holds only the copies is trimmed as it stands, and its stubs are left alone', async () => {
  const s = session('forked', (s) => work(s, 20));
  const file = install(s);
  const first = await trimmed(file, '50%');
  const fork = install({ id: new SessionBuilder('fork').id, bytes: read(file).slice(s.bytes.length) });
  const { sent } = await trimmed(fork, Math.floor(first.after.tokens * 0.8));
  expect(sentTags(read(fork))).toEqual(s.expected);
  expect(stubPaths(sent).filter((path) => read(path).startsWith('[cdce'))).toEqual([]);
  expect(shelved(JSON.stringify(shelved(sent)))).toContain(listing('bed-0'));
});

test('undoing the second of two trims keeps what was said since, after the first', async () => {
  const s = session('undone', (s) => work(s, 20));
  const file = install(s);
  await trimmed(file, '50%');
  await trimmed(file, '20%');
  goOn(s, file, (s) => s.turn());
  cdce(['undo', file]);
  expect(sentTags(read(file))).toEqual(s.expected);
  expect(holds(JSON.stringify(sentContent(read(file))), listing('bed-0'))).toBe(false);
  expect(cdceJson(['doctor', file]).files[0].verdict).toBe('healthy');
});

test('the files of a trim are missed when they are gone, and written again', async () => {
  const s = session('copied alone', (s) => work(s, 40));
  const file = install(s);
  await trimmed(file, '25%');
  const checks = () => cdceJson(['doctor', file]).files[0].findings.map(({ check }) => check);
  expect(checks()).not.toContain('trimmed-files');
  fs.rmSync(file.replace('.jsonl', ''), { recursive: true });
  expect(checks()).toContain('trimmed-files');
  const { sent, before, after } = await trimmed(file);
  expect(shelved(sent)).toContain(listing('bed-0'));
  expect(after.tokens).toBeLessThan(before.tokens * 1.1);
});
