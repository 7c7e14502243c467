import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { cell, wrapLine } from '../../src/report/columns.ts';
import { inert } from '../../src/report/inert.ts';

const texts = fc
  .array(fc.constantFrom('a', 'word', ' ', '庭', 'é', 'e\u0301', '🌱', '❤️', '👩🏽‍🌾', '…'), {
    maxLength: 60,
    size: 'max',
  })
  .map((parts) => parts.join(''));

test('a cell has its width, and wrapped rows keep within theirs and lose only spaces', () =>
  fc.assert(
    fc.property(texts, fc.integer({ min: 4, max: 30 }), (text, width) => {
      const rows = wrapLine(text, width).map((row) => row.trimEnd());
      expect(stringWidth(cell(text, width))).toBe(width);
      expect(rows.filter((row) => stringWidth(row) > width)).toEqual([]);
      expect(rows.join('').replaceAll(' ', '')).toBe(text.replaceAll(' ', ''));
    }),
  ));

test('a CI command is defused, and a qualified name is not', () => {
  expect(inert('use std::io::Result; ::error::forged')).toBe('use std::io::Result; : :error::forged');
});
