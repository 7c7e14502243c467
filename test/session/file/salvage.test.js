import fc from 'fast-check';
import { expect, test } from 'vitest';
import { salvage } from '../../../src/session/file/salvage/salvage.ts';
import { skim } from '../../../src/session/file/skim.ts';
import { bufferSource } from '../../../src/session/file/source.ts';
import { runs } from '../../support/runs.js';

const record = fc.jsonValue().map((value) => ({ parentUuid: null, type: 'system', uuid: 'u', value }));
const records = fc.array(record, { minLength: 1, maxLength: 4 });
const roundTrip = (value) => JSON.parse(JSON.stringify(value));
const wholesIn = (...parts) =>
  salvage([Buffer.concat(parts.map((part) => Buffer.from(part)))])
    .flat()
    .flatMap((piece) => (piece.kind === 'whole' ? [roundTrip(JSON.parse(piece.text))] : []));
const bytesOf = (value) => Buffer.from(JSON.stringify(value));

test('salvage finds what JSON.parse finds, however whole records are laid out', () => {
  const between = fc.constantFrom('', '\0\0', '\n', ' junk ', ',');
  const property = fc.property(records, between, fc.constantFrom(0, 2), (list, glue, indent) => {
    expect(wholesIn(list.map((each) => JSON.stringify(each, null, indent)).join(glue))).toEqual(roundTrip(list));
  });
  fc.assert(property, runs(500));
});

test('salvage finds the records that follow one torn at any byte', () => {
  const property = fc.property(record, records, fc.nat(), (torn, list, cut) => {
    const bytes = bytesOf(torn);
    expect(wholesIn(bytes.subarray(0, cut % bytes.length), ...list.map(bytesOf)).slice(-list.length)).toEqual(
      roundTrip(list),
    );
  });
  fc.assert(property, runs(1000));
});

test('salvage parts a record from another that was written into it at any byte', () => {
  const property = fc.property(record, record, fc.nat(), (outer, inner, place) => {
    const bytes = bytesOf(outer);
    const at = 1 + (place % (bytes.length - 1));
    expect(wholesIn(bytes.subarray(0, at), bytesOf(inner), '\n', bytes.subarray(at))).toEqual(
      roundTrip([outer, inner]),
    );
  });
  fc.assert(property, runs(1000));
});

const skimmed = (bytes) => Boolean(skim({ source: bufferSource(bytes), start: 0, end: bytes.length }, [], []));

test('the skim passes all JSON lines', () => {
  const property = fc.property(records, (list) =>
    skimmed(Buffer.from(list.map((each) => `${JSON.stringify(each)}\n`).join(''))),
  );
  fc.assert(property, runs(300));
});

test('the skim sees a line that is torn, split or glued at any byte, or has a stray quote', () => {
  const line = JSON.stringify({
    parentUuid: null,
    message: { content: [{ text: 'Sow "peas"\n庭', n: -1.5 }] },
    ok: true,
  });
  const whole = `${line}\n`.repeat(2000);
  for (let at = 1; at < line.length; at++) {
    const [start, rest] = [line.slice(0, at), line.slice(at)];
    const spoilt = [
      `${start}\n`,
      start,
      `${rest}\n`,
      `${start}\n${rest}\n`,
      `${start}\0${rest}\n`,
      `${start}"${rest}\n`,
      line,
    ];
    // After a backslash, a quote is text.
    for (const text of spoilt.filter((each) => !start.endsWith('\\') || each !== `${start}"${rest}\n`))
      expect([text, skimmed(Buffer.from(whole + text + whole))]).toEqual([text, false]);
  }
});
