import { expect, test } from 'vitest';
import { accountOf } from '../../src/engine/account.ts';
import { diagnose } from '../../src/index.ts';
import { loadSession } from '../../src/session/file/load.ts';
import { bufferSource } from '../../src/session/file/source.ts';
import { session } from '../support/harness.js';
import { text } from '../support/session-builder.js';

/** The first letters of each message's fate, and `?` for none. */
function fates(write) {
  const loaded = loadSession(bufferSource(session('fates', (s) => [s.turn(), write(s)]).bytes));
  const account = accountOf(loaded);
  return loaded.lines.flatMap((line) => (line.isMessage ? (account.fateOf(line)?.slice(0, 4) ?? '?') : [])).join(' ');
}

const from = (s, tip, write) => [Object.assign(s, { tip }), write()];

test.each([
  ['a rewind', (s) => [s.rewound(), s.turn()], 'sent sent rewo rewo sent sent'],
  ['a rewind to the first prompt', (s) => from(s, null, () => s.turn()), 'rewo rewo sent sent'],
  ['a retry', (s) => from(s, s.lines[0].uuid, () => s.reply()), 'sent rewo sent'],
  ['a compaction', (s) => s.compact(() => s.turn()), 'comp comp sent sent sent'],
  ['a copy', (s) => s.lines.splice(1, 0, s.lines[0]), 'copy sent sent'],
  ['a recorded error', (s) => s.apiError('Overloaded'), 'sent sent neve'],
  ['a sidechain', (s) => s.ask('Look', { parentUuid: null, isSidechain: true }), 'sent sent neve'],
  ['a lost parent', (s) => from(s, 'gone', () => s.turn()), '? ? sent sent'],
  [
    'a boundary with no summary',
    (s) => [s.compact(), s.lines.pop(), from(s, s.lines.at(-1).uuid, () => s.turn())],
    '? ? sent sent',
  ],
  [
    'a fork that the client made',
    (s) => [s.rewound(), s.reply([text('Idle.')], { model: '<synthetic>' })],
    'sent sent ? ? sent',
  ],
  [
    'another session',
    (s) => [Object.assign(s.stamp, { sessionId: 'other' }), from(s, null, () => s.turn())],
    '? ? sent sent',
  ],
  [
    'a leaf that only one client stops at',
    (s) => [s.rewound(), s.lines.push(...s.turn().reverse()), s.lines.splice(-4, 2)],
    'sent sent rewo rewo ? sent',
  ],
])('%s', (_, write, expected) => expect(fates(write)).toBe(expected));

test('a message with no fate is an error, even where no check knows why', async () => {
  const { bytes } = session('unknown', (s) => [s.turn(), from(s, 'gone', () => s.turn())]);
  expect((await diagnose(bytes, { only: ['unaccounted'] })).findings).toMatchObject([
    { check: 'unaccounted', severity: 'error', line: 1, message: expect.stringContaining('2 messages') },
  ]);
});
