import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diagnose, repair, stripThinking } from '../../src/index.ts';

import { FAULTS, HEALTHY } from '../support/cases/index.js';
import { sentContent, sentTags, session } from '../support/harness.js';
import { runs } from '../support/runs.js';

const PARTS = { ...HEALTHY };
for (const [check, cases] of Object.entries(FAULTS))
  for (const [name, write] of Object.entries(cases)) PARTS[`${check}/${name}`] = write;
const sessionOf = (names) =>
  session(names.join(), (s) => {
    s.toolTurn();
    for (const name of names) [PARTS[name](s), s.turn()];
  });
const parts = (names) => fc.array(fc.constantFrom(...names), { minLength: 2, maxLength: 6 });

test('one repair undoes any mix of faults: all conversation is sent, in order, and nothing abandoned or compacted', async () => {
  const property = fc.asyncProperty(parts(Object.keys(PARTS)), async (names) => {
    const s = sessionOf(names);
    const { output, verdict } = await repair(s.bytes);
    expect(verdict).toBe('healthy');
    expect(sentTags(output)).toEqual(s.expected);
    expect(String(output).match(/say-\d+/g)).toEqual(expect.arrayContaining(String(s.bytes).match(/say-\d+/g)));
    expect((await repair(output)).changes).toEqual([]);
  });
  await fc.assert(property, runs(400));
});

test('any mix of healthy shapes is left alone, and loses only its thinking to strip-thinking', async () => {
  const property = fc.asyncProperty(parts(Object.keys(HEALTHY)), async (names) => {
    const s = sessionOf(names);
    expect((await repair(s.bytes)).changes).toEqual([]);
    const { output } = await stripThinking(s.bytes);
    expect(String(output)).not.toContain('"thinking"');
    expect(sentContent(output).flat()).toEqual(
      sentContent(s.bytes)
        .flat()
        .filter(({ type }) => type !== 'thinking'),
    );
    expect((await diagnose(output)).verdict).toBe('healthy');
  });
  await fc.assert(property, runs(100));
});

test('no value in any field makes a repair throw, or leaves it something more to do', async () => {
  const odd = fc.constantFrom(null, undefined, 7, '', 'x', true, [], {}, [null], [{}], { type: 'text' });
  const property = fc.asyncProperty(
    parts(Object.keys(HEALTHY)),
    fc.array(fc.tuple(fc.nat(), odd), { minLength: 1, maxLength: 3 }),
    async (names, blows) => {
      const s = sessionOf(names);
      const slots = (holder) =>
        Object.entries(holder).flatMap(([key, value]) => [
          [holder, key],
          ...(value && typeof value === 'object' ? slots(value) : []),
        ]);
      const all = s.lines.flatMap(slots);
      for (const [at, value] of blows) Reflect.set(...all[at % all.length], structuredClone(value));
      const { output } = await repair(s.bytes);
      expect((await repair(output)).changes).toEqual([]);
    },
  );
  await fc.assert(property, runs(400));
});
