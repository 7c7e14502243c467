import fc from 'fast-check';
import { expect, test } from 'vitest';
import { append, remove } from '../../../src/session/text/json-text.ts';

const layout = fc.tuple(
  fc.constantFrom('', '  ', '    ', '\t'),
  fc.constantFrom('\n', '\r\n'),
  fc.constantFrom('', '\n'),
);

test('append adds just the value, and remove gives back the very text', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), fc.jsonValue(), layout, (list, value, [indent, eol, end]) => {
      const text = `${JSON.stringify({ 'a": [': list, list }, null, indent)}${end}`.replaceAll('\n', eol);
      const added = append(text, ['list'], value);
      expect(added).toBe(
        `${JSON.stringify({ 'a": [': list, list: [...list, value] }, null, indent)}${end}`.replaceAll('\n', eol),
      );
      expect(remove(added, ['list', list.length])).toBe(text);
      expect(remove(append(text, [], value, 'key'), ['key'])).toBe(text);
    }),
  );
});

test('remove takes the first, a middle or the only item', () => {
  expect([remove('[1, 2, 3]', [0]), remove('[1, 2, 3]', [1]), remove('{ "a" : 1 }', ['a'])]).toEqual([
    '[2, 3]',
    '[1, 3]',
    '{}',
  ]);
});
