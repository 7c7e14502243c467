import { describe, expect, test } from 'vitest';
import { diagnose, repair } from '../../src/index.ts';
import { crashed, DAMAGE, damaged, dice } from '../support/damage.js';
import { lifelikeSession } from '../support/lifelike.js';
import { sentContent } from '../support/reader.js';

/** FUZZ=50 runs fifty times as many cases. */
const seeds = (count) => Array.from({ length: count * (process.env.FUZZ ?? 1) }, (_, seed) => seed);

const isThinking = ({ type }) => type === 'thinking';

/** The blocks that are sent, thinking aside. The API matches parallel results by id, so their order says nothing. */
function request(bytes) {
  const blocks = sentContent(bytes)
    .flat()
    .filter((block) => !isThinking(block));
  const results = blocks
    .filter(({ tool_use_id }) => tool_use_id)
    .sort((a, b) => a.tool_use_id.localeCompare(b.tool_use_id));
  return blocks.map((block) => (block.tool_use_id ? results.shift() : block));
}

async function repaired(bytes) {
  const { output, verdict } = await repair(bytes);
  expect([verdict, (await repair(output)).changes]).toEqual(['healthy', []]);
  return output;
}

test('lifelike sessions are healthy, and send what was live', async () => {
  for (const seed of seeds(100)) {
    const s = lifelikeSession(seed);
    expect([seed, (await repair(s.bytes)).changes]).toEqual([seed, []]);
    expect(
      JSON.stringify(request(s.bytes))
        .match(/say-\d+/g)
        .sort(),
    ).toEqual(s.expected.toSorted());
  }
});

describe('a repaired session sends the very blocks of the undamaged one', () => {
  test.each(Object.keys(DAMAGE))('%s', async (kind) => {
    let undecided = 0;
    for (const seed of seeds(60)) {
      const { bytes } = lifelikeSession(seed);
      const broken = damaged(bytes, [kind], seed);
      const { findings } = await diagnose(broken);
      if (findings.some(({ message }) => message.includes('nothing shows'))) undecided++;
      else expect([seed, request(await repaired(broken))]).toEqual([seed, request(bytes)]);
    }
    expect(undecided).toBeLessThan(seeds(3).length);
  });
});

test('a crash at any byte leaves what was complete, and at most the words of the torn line', async () => {
  for (const seed of seeds(300)) {
    const { cut, complete } = crashed(lifelikeSession(seed).bytes, seed);
    const [wanted, sent] = [request(complete), request(await repaired(cut))];
    expect([
      seed,
      sent.filter((block) => wanted.some((other) => JSON.stringify(other) === JSON.stringify(block))).length >=
        wanted.length,
    ]).toEqual([seed, true]);
    const extra = JSON.stringify(sent)
      .match(/say-\d{3}/g)
      .filter((tag) => !JSON.stringify(wanted).includes(tag));
    const torn = String(cut).slice(String(cut).lastIndexOf('\n') + 1);
    expect([seed, extra.filter((tag) => !torn.includes(tag))]).toEqual([seed, []]);
  }
});

test('thinking before the damage stays', async () => {
  for (const seed of seeds(100)) {
    const s = lifelikeSession(seed);
    const live = s.lines.filter(
      ({ message }) => message && s.expected.some((tag) => JSON.stringify(message).includes(tag)),
    );
    const cut = live.at(-1);
    const before = sentContent(s.bytes).flat().filter(isThinking);
    cut.parentUuid = s.newId();
    expect(
      sentContent(await repaired(s.bytes))
        .flat()
        .filter(isThinking),
    ).toEqual(before);
  }
});

test('whatever damage comes together, no words leave the file', async () => {
  const kinds = Object.keys(DAMAGE).filter((kind) => kind !== 'tail saved as UTF-16');
  for (const seed of seeds(300)) {
    const d = dice(seed);
    const broken = damaged(lifelikeSession(seed).bytes, [d.pick(kinds), d.pick(kinds), d.pick(kinds)], seed);
    const kept = new Set(String((await repair(broken)).output).match(/say-\d{3}/g));
    expect([
      seed,
      String(broken)
        .match(/say-\d{3}/g)
        .filter((tag) => !kept.has(tag)),
    ]).toEqual([seed, []]);
  }
});
