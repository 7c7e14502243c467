import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Splitter } from '../../src/convert/input/split.ts';
import { diagnose, repair, stripThinking } from '../../src/index.ts';
import { salvage } from '../../src/session/file/salvage.ts';
import { FAULTS, HEALTHY } from '../support/cases/index.js';
import { sentContent, sentTags, session } from '../support/harness.js';

/** FUZZ=50 runs fifty times as many cases, from a fresh seed. */
const runs = (numRuns) => (process.env.FUZZ ? { numRuns: numRuns * process.env.FUZZ } : { numRuns, seed: 20270102 });

const PARTS = { ...HEALTHY };
for (const [check, cases] of Object.entries(FAULTS))
  for (const [name, write] of Object.entries(cases)) PARTS[`${check}/${name}`] = write;
const sessionOf = (names) =>
  session(names.join(), (s) => {
    s.toolTurn();
    for (const name of names) [PARTS[name](s), s.turn()];
  });
const parts = (names) => fc.array(fc.constantFrom(...names), { minLength: 2, maxLength: 6 });

test('one repair mends any mix of faults: all conversation is sent, in order, and nothing abandoned or compacted', async () => {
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

const records = fc.array(
  fc.jsonValue().map((value) => ({ parentUuid: null, type: 'user', value })),
  { minLength: 1, maxLength: 4 },
);
const roundTrip = (value) => JSON.parse(JSON.stringify(value));

test('salvage finds what JSON.parse finds, however whole records are laid out', () => {
  const property = fc.property(
    records,
    fc.constantFrom('', '\0\0', '\n', ' junk ', ','),
    fc.constantFrom(0, 2),
    (list, between, indent) => {
      const found = salvage(list.map((record) => JSON.stringify(record, null, indent)).join(between));
      expect(found.map(({ text }) => roundTrip(JSON.parse(text)))).toEqual(roundTrip(list));
    },
  );
  fc.assert(property, runs(500));
});

test('salvage finds the records that follow one torn at any byte', () => {
  const property = fc.property(records, records, fc.nat(), ([torn], list, cut) => {
    const json = JSON.stringify(torn);
    const found = salvage(json.slice(0, cut % json.length) + list.map((record) => JSON.stringify(record)).join(''));
    expect(found.filter(({ isWhole }) => isWhole).map(({ record }) => record)).toEqual(roundTrip(list));
  });
  fc.assert(property, runs(1000));
});

function split(text, size) {
  const [bytes, splitter, values] = [Buffer.from(text), new Splitter(), []];
  for (let at = 0; at < bytes.length; at += size)
    for (const element of splitter.push(bytes.subarray(at, at + size))) values.push(JSON.parse(element.bytes));
  splitter.end();
  return values;
}

test('the splitter agrees with JSON.parse, in chunks of any size', () => {
  const value = fc.jsonValue({ stringUnit: fc.constantFrom('"', '\\', '[', '}', 'é', '庭', 'a', ',') });
  const property = fc.property(
    fc.array(value),
    fc.integer({ min: 1, max: 40 }),
    fc.constantFrom(0, 1),
    (list, size, indent) => {
      const text = JSON.stringify(list, null, indent);
      expect(split(text, size)).toEqual(JSON.parse(text));
    },
  );
  fc.assert(property, runs(500));
});

test('the splitter refuses what JSON.parse refuses', () => {
  const property = fc.property(records, fc.nat(), fc.boolean(), (list, place, isCut) => {
    const json = JSON.stringify(list);
    const at = 1 + (place % (json.length - 1));
    const text = json.slice(0, at) + (isCut ? '' : json.slice(at + 1));
    const outcome = (parse) => {
      try {
        return parse();
      } catch {
        return 'refused';
      }
    };
    expect(outcome(() => split(text, 7))).toEqual(outcome(() => JSON.parse(text)));
  });
  fc.assert(property, runs(500));
});
