import { describe, expect, test } from 'vitest';
import { diagnose, repair } from '../../../src/index.ts';
import { cdce, home, read, recordsOf, sentTags, session, write } from '../../support/harness.js';
import { linesChanged } from '../../support/session-builder.js';

const tags = (...numbers) => numbers.map((number) => `say-${String(number).padStart(3, '0')}`);
const findingOf = async (bytes, id) => (await diagnose(bytes)).findings.find(({ check }) => check === id);

describe('branches that may be rewinds', () => {
  /** Two terminals, in turns: the first says 3 and 7, the second 5 and 9. */
  const twoTerminals = session('terminals', (s) => {
    s.turn();
    const tips = [s.tip, s.tip];
    for (const side of [0, 1, 0, 1]) {
      s.tip = tips[side];
      tips[side] = s.turn()[1].uuid;
    }
  });

  test('are left alone, and --join sends all turns in the order of time', async () => {
    expect((await repair(twoTerminals.bytes)).changes).toEqual([]);
    const { output, verdict, findings } = await repair(twoTerminals.bytes, { join: true });
    expect([sentTags(output), verdict, findings]).toEqual([twoTerminals.expected, 'healthy', []]);
    expect((await repair(output, { join: true })).changes).toEqual([]);
  });

  const three = session('three', (s) => {
    s.turn();
    const fork = s.tip;
    for (const crop of ['beans', 'peas', 'leeks']) {
      s.tip = fork;
      [s.ask(`Sow ${crop} ${s.tag()}`), s.reply(), s.ask('Go on'), s.reply()];
    }
  });

  test('are described by where they differ', async () => {
    const { branches } = await findingOf(three.bytes, 'branches');
    expect(branches.map(({ opening, line, isLive }) => [opening.split(' ')[1], line, isLive])).toEqual([
      ['leeks', 11, true],
      ['peas', 7, false],
      ['beans', 3, false],
    ]);
  });

  test('--join with --leaf takes one of them', async () => {
    const { output } = await repair(three.bytes, { join: true, leaf: three.lines[5].uuid });
    expect(sentTags(output)).toEqual(tags(1, 2, 3, 4, 5, 9, 10, 11));
  });

  test('--leaf says which lines it stops sending, and why', () => {
    const { stdout } = cdce(['fix', write(home('a.jsonl'), three.bytes), '--leaf', three.lines[5].uuid]);
    expect(stdout).toContain('4 messages (lines 11, 12, 13, 14): you chose another branch');
  });
});

describe('a prompt whose parent is lost', () => {
  const cutAfterRewind = (stampLine) =>
    session('open', (s) => {
      const first = s.turn();
      const [ended, abandoned] = [stampLine?.(s, 2), s.rewound()];
      const [prompt] = s.turn();
      stampLine?.(s, 5);
      prompt.parentUuid = s.newId();
      Object.assign(s, { first, ended, abandoned });
    });

  test('is linked to the line before where nothing decides, and doctor offers the choice', async () => {
    const { bytes, first } = cutAfterRewind();
    const { message, branches, next } = await findingOf(bytes, 'parent-chain');
    expect([message.includes('nothing shows whether you had rewound'), next]).toEqual([true, 'fix TARGET --parent ID']);
    expect(branches[1].id).toBe(first[1].uuid);
    expect(sentTags((await repair(bytes)).output)).toEqual(tags(1, 2, 3, 4, 5, 6));
    const file = write(home('a.jsonl'), bytes);
    cdce(['fix', file, '--parent', branches[1].id.slice(0, 8)]);
    expect(sentTags(read(file))).toEqual(tags(1, 2, 5, 6));
  });

  test("follows the turn whose messageCount its own turn's goes on from", async () => {
    const s = cutAfterRewind((s, messageCount) => s.link({ type: 'system', subtype: 'turn_duration', messageCount }));
    const { output, changes } = await repair(s.bytes);
    expect([sentTags(output), changes[0].action]).toEqual([s.expected, expect.stringContaining('messageCount')]);
    expect(linesChanged(s.bytes, output)).toEqual([6]);
  });
});

test('a second root that carries on a prompt is linked by its promptId', async () => {
  const s = session('prompt-id', (s) => [
    s.turn(),
    s.ask(undefined, { promptId: 'p' }),
    s.ask(undefined, { promptId: 'p', parentUuid: null }),
    s.reply(),
  ]);
  expect(recordsOf((await repair(s.bytes)).output)[3].parentUuid).toBe(s.lines[2].uuid);
});
