import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Splitter } from '../../../src/convert/input/split.ts';
import { runs } from '../../support/runs.js';

const records = fc.array(
  fc.jsonValue().map((value) => ({ parentUuid: null, type: 'user', value })),
  { minLength: 1, maxLength: 4 },
);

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
