import { describe, expect, test } from 'vitest';
import { checkSteps } from '../../src/checks/plan.ts';
import { examine, revise } from '../../src/engine/revise.ts';
import { loadSession } from '../../src/session/file/load.ts';
import { toBuffer } from '../../src/session/file/serialize.ts';
import { bufferSource } from '../../src/session/file/source.ts';
import { Line } from '../../src/session/record/line.ts';
import { sentTags, session } from '../support/harness.js';
import { media, png, text } from '../support/session-builder.js';

const load = ({ bytes }) => loadSession(bufferSource(bytes));
const threeTurns = () =>
  session('guard', (s) => [s.turn(), s.ask([media(png(2, 2)), text(s.tag())]), s.reply(), s.turn()]);

/** A step that finds one fault for each of `edits`, for as long as the session is the first one. */
const stepOf = (start, edits, isStructural) => ({
  id: 'careless',
  isStructural,
  find: (now) =>
    now === start
      ? edits.map((edit, at) => ({
          severity: 'error',
          message: `fault ${at}`,
          repair: { action: '', apply: (draft) => edit(draft, start.lines) },
        }))
      : [],
});

const say = (draft, line, content) => draft.update(line, ({ message }) => Object.assign(message, { content }));
const CARELESS = {
  'cuts the chain': (draft, lines) => draft.set(lines[2], { parentUuid: null }),
  'forks it, so that the rest looks rewound': (draft, lines) => draft.set(lines[4], { parentUuid: lines[1].uuid }),
  'resumes from an old line': (draft, lines) => draft.resumeAt(lines[1], 'choice'),
  'points the newest client at an old line': (draft, lines) =>
    draft.append({ type: 'last-prompt', leafUuid: lines[1].uuid, explicit: true }),
  'removes a message': (draft, lines) => draft.remove(lines[3]),
  'shortens its words': (draft, lines) => say(draft, lines[0], 'Prompt'),
  'takes out its image': (draft, lines) => draft.removeBlock(lines[2].blocks[0]),
  'swaps two turns': (draft, lines) => [
    draft.set(lines[2], { parentUuid: null }),
    draft.set(lines[0], { parentUuid: lines[3].uuid }),
    draft.set(lines[4], { parentUuid: lines[1].uuid }),
  ],
  'names lines, but leaves them with no fate': (draft, lines) => [
    draft.release(lines, 'no reason'),
    draft.set(lines[3], { parentUuid: 'gone' }),
  ],
};

describe.each([true, false])('a step, structural: %s', (isStructural) => {
  test.each(Object.entries(CARELESS))('is not applied if it %s, and its finding stays', async (_, edit) => {
    const start = load(threeTurns());
    const { session, repaired, remaining } = await revise(start, [stepOf(start, [edit], isStructural)]);
    expect([session === start, repaired]).toEqual([true, []]);
    expect(remaining).toMatchObject([
      { id: 'careless', repair: undefined, withheld: expect.stringContaining('would lose') },
    ]);
  });

  test('has its other repairs applied', async () => {
    const s = threeTurns();
    const start = load(s);
    const stamp = (at) => (draft, lines) => draft.set(lines[at], { slug: 'new' });
    const step = stepOf(start, [stamp(0), CARELESS['cuts the chain'], stamp(5)], isStructural);
    const { session, repaired } = await revise(start, [step]);
    expect([repaired.map(({ message }) => message), sentTags(toBuffer(session))]).toEqual([
      ['fault 0', 'fault 2'],
      s.expected,
    ]);
  });

  test('may stop sending the lines that it names, and the reason is kept', async () => {
    const start = load(threeTurns());
    const edit = (draft, lines) => [draft.release(lines.slice(2), 'asked for'), draft.resumeAt(lines[1], 'choice')];
    const { session, repaired } = await revise(start, [stepOf(start, [edit], isStructural)]);
    expect(sentTags(toBuffer(session))).toEqual(['say-001', 'say-002']);
    expect([...repaired[0].stopped]).toEqual([['asked for', start.lines.slice(2)]]);
  });
});

test('what only the older client sends is guarded too', async () => {
  const s = session('two', (s) => [s.turn(), s.meta('last-prompt', { leafUuid: s.rewound()[1].uuid }), s.turn()]);
  const start = load(s);
  const step = stepOf(start, [(draft, lines) => draft.resumeAt(lines[3], 'choice')], true);
  expect((await revise(start, [step])).repaired).toEqual([]);
});

test('the words of a broken line cannot leave the file', async () => {
  const start = load(
    session('torn', (s) => [
      s.turn(),
      s.spoil(s.ask('Please water the north bed today'), (json) => json.slice(0, json.indexOf('today'))),
    ]),
  );
  const dropping = (kept) => stepOf(start, [(draft, lines) => draft.replace(lines[2], kept(lines[2]))], true);
  expect((await revise(start, [dropping(() => [])])).repaired).toEqual([]);
  const keeping = dropping((line) => [Line.of({ type: 'kept', text: line.text }, 3)]);
  expect((await revise(start, [keeping])).repaired).toHaveLength(1);
});

test('an edit that would lose a message is refused', async () => {
  const start = load(threeTurns());
  const edit = {
    id: 'careless',
    plan: () => [{ message: '', action: '', apply: (draft) => draft.remove(start.lines[1]) }],
  };
  await expect(revise(start, [], [edit])).rejects.toThrow('careless would lose messages');
});

test('a repair that never settles is left out, and every other fault is still found and repaired', async () => {
  const s = session('restless', (s) => [s.turn(), Object.assign(s.turn()[1], { parentUuid: s.newId() })]);
  const restless = {
    id: 'restless',
    isStructural: true,
    find: ({ lines: [line] }) => [
      { severity: 'error', line, message: '', repair: { action: '', apply: (draft) => draft.set(line, { spin: 1 }) } },
    ],
  };
  const steps = [restless, ...checkSteps({})];
  expect((await examine(load(s), steps)).found.map(({ id, withheld }) => [id, withheld])).toEqual([
    ['parent-chain', undefined],
    ['restless', 'its repair does not settle'],
  ]);
  const output = toBuffer((await revise(load(s), steps)).session);
  expect([sentTags(output), String(output).includes('spin')]).toEqual([s.expected, false]);
});
