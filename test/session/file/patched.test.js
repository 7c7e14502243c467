import fc from 'fast-check';
import { expect, test } from 'vitest';
import { patchedRange, textRange } from '../../../src/session/file/patched.ts';
import { readRange } from '../../../src/session/file/source.ts';
import { runs } from '../../support/runs.js';

test('any stretch of a patched line reads as its text, after one change or two', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', 'é', '漢'), maxLength: 200, size: 'max' });
  const holds = (head, tail, middles, from, length) => {
    const [first, ...later] = middles.map((middle) => head.repeat(5) + middle + tail.repeat(5));
    const { source } = later.reduce((old, next) => patchedRange(old, next), textRange(first));
    const whole = Buffer.from(`${later.at(-1)}\n`);
    const start = from % whole.length;
    expect(readRange({ source, start, end: start + length })).toEqual(whole.subarray(start, start + length));
  };
  fc.assert(
    fc.property(text, text, fc.array(text, { minLength: 2, maxLength: 3 }), fc.nat(), fc.nat(2000), holds),
    runs(300),
  );
});

test('a changed line holds only what differs', () => {
  const around = (id) => `{"before":"${'bed '.repeat(5000)}","id":"${id}","after":"${'bean '.repeat(5000)}"}`;
  expect(patchedRange(textRange(around('old')), around('newer')).source.texts[0]).toBe('newer');
});
