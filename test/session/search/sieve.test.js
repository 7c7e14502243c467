import fc from 'fast-check';
import { expect, test } from 'vitest';
import { termsOf } from '../../../src/session/search/query.ts';
import { sieveFor } from '../../../src/session/search/sieve.ts';
import { placesOf, snippetOf } from '../../../src/session/search/snippet.ts';

const LETTERS = [...'asfiktAS/\\"$.ßẞſİıﬁéÉệỆǰσςΣάЖжёЁ庭が한글😀𐐷\u212a\u212b\u0958', 'ẹ\u0301', 'é\u0323'];
const FORMS = [
  (text) => text,
  (text) => text.toUpperCase(),
  (text) => text.toLowerCase(),
  (text) => text.normalize('NFD'),
];
const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
const WRITERS = [
  (text) => JSON.stringify(text),
  (text) =>
    JSON.stringify(text)
      .replace(/[^ -~]/g, escaped)
      .replaceAll('/', '\\/'),
  (text) => `"${text.replace(/./gs, (unit) => escaped(unit).replace(/[a-f]/g, (digit) => digit.toUpperCase()))}"`,
];

test('a word is found in any case, normal form and JSON escaping', () => {
  const words = fc
    .array(fc.constantFrom(...LETTERS), { minLength: 1, maxLength: 6 })
    .map((letters) => `x${letters.join('')}`);
  const form = fc.constantFrom(...FORMS);
  fc.assert(
    fc.property(words, form, form, fc.constantFrom(...WRITERS), (word, typed, stored, write) => {
      const [terms, said] = [termsOf([typed(word)]), `a ${stored(word)} b`];
      expect(sieveFor(terms, false)(Buffer.from(`{"text":${write(said)}}`).toString('latin1'))).toBe(true);
      expect(placesOf(said.normalize(), terms).map((place) => said.normalize().slice(...place))).toEqual([
        stored(word).normalize(),
      ]);
    }),
    { numRuns: 400 },
  );
});

test('a snippet starts near the place where the words stand together', () => {
  const said = `Beans first. ${'Straße '.repeat(80)}then beans\nand leeks ${'more '.repeat(80)}`;
  expect(snippetOf(said, termsOf('leeks beans'))).toMatch(/^…Straße .{0,25}then beans and leeks more .*…$/);
});
