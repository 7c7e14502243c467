import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KEPT } from '../../../src/session/file/sketch/plan.ts';
import { cursor, sketchLine } from '../../../src/session/file/sketch/sketch.ts';
import { bytes } from '../../../src/session/file/sketch/skip.ts';
import { Line } from '../../../src/session/record/line.ts';
import { FACTS } from '../../../src/session/record/plans.ts';
import { fixturesIn } from '../../support/harness.js';
import { runs } from '../../support/runs.js';

function sketch(text, plan) {
  // What an earlier line left behind must not complete this one.
  const end = bytes.write(`${text}\n\0"}]}}\n`) - 8;
  const record = sketchLine(0, plan);
  if (record) expect(cursor.at).toBe(end);
  return record;
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const factsOf = (record) =>
  JSON.stringify(new Line(undefined, 1, record), (key, value) =>
    ['original', 'wording', 'line', 'owner'].includes(key) ? undefined : value,
  );

const unit = fc.constantFrom(...'aZ09 .\n\t"\\/\u001bé\u2028\u2e7f\u2e80漢😀', '\ud83d', '<think>');
const text = fc.oneof(fc.string({ unit }), fc.string({ unit: 'binary', maxLength: 40 }), fc.lorem({ maxCount: 900 }));
const key = fc.oneof(fc.string({ unit: fc.constantFrom(...'abé') }), fc.constantFrom('type', 'constructor', '0'));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.double({ noNaN: true }), fc.integer(), fc.constantFrom(true, false, null)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { maxKeys: 3 }),
  ),
}));
const object = fc.dictionary(key, value);

test('a sketch that keeps everything is what JSON.parse gives', () => {
  const holds = (record) => {
    const json = JSON.stringify(record);
    expect(sketch(json, KEPT)).toEqual(JSON.parse(json));
    expect(sketch(json, null)).toBeDefined();
  };
  fc.assert(fc.property(object, holds), runs(1000));
});

test('with any characters changed, nothing passes that JSON.parse refuses or reads otherwise', () => {
  const pieces = [...'"\\{}[],:-+.0 1eEutfn\r\t\0x', '', '\\u00', 'true', 'nul', '"__proto__":1,'];
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...pieces));
  const holds = (record, edits) => {
    const chars = [...JSON.stringify(record)];
    for (const [at, removed, added] of edits) chars.splice(at % chars.length, removed, added);
    const json = chars.join('');
    const [whole, validated, facts] = [KEPT, null, FACTS].map((plan) => sketch(json, plan));
    if (whole) expect(whole).toEqual(parsed(json));
    if (validated || facts) expect(parsed(json)).toBeDefined();
  };
  fc.assert(fc.property(object, fc.array(edit, { minLength: 1, maxLength: 3 }), holds), runs(5000));
});

test.each([
  '01',
  '1.',
  '.5',
  '-',
  '1e',
  '1e+',
  '+1',
  '0x1',
  'tru',
  'falsy',
  '[1}',
  '[1,]',
  '"\\x"',
  '"\\u12g4"',
  '{1:2}',
])('%s is declined', (bad) => {
  for (const plan of [KEPT, FACTS, null]) expect(sketch(`{"content":${bad}}`, plan)).toBeUndefined();
});

test('a line has the same facts from its sketch as from its record, whatever its fields hold', () => {
  const anyOr = (usual) => fc.oneof({ arbitrary: usual, weight: 3 }, value);
  const someOf = (names, fields) =>
    fc.record(
      { ...Object.fromEntries(names.split(' ').map((name) => [name, value])), ...fields },
      { requiredKeys: [] },
    );
  const types = fc.constantFrom('text', 'thinking', 'redacted_thinking', 'tool_use', 'tool_result', 'image', 'novel');
  const blockWith = (content) => anyOr(someOf('text thinking signature data input name id', { type: types, content }));
  const block = blockWith(anyOr(fc.oneof(text, fc.array(blockWith(value), { maxLength: 2 }))));
  const usage = anyOr(someOf('input_tokens output_tokens cache_read_input_tokens'));
  const record = someOf('uuid parentUuid content attachment slug', {
    type: fc.constantFrom('user', 'assistant', 'system', 'attachment', 'file-history-snapshot'),
    subtype: fc.constant('local_command'),
    message: anyOr(someOf('id model', { usage, content: anyOr(fc.array(block, { maxLength: 2 })) })),
    snapshot: anyOr(someOf('messageId')),
    toolUseResult: anyOr(someOf('originalFile oldString')),
  });
  const holds = (each) => {
    const json = JSON.stringify(each);
    expect(factsOf(sketch(json, FACTS))).toBe(factsOf(JSON.parse(json)));
  };
  fc.assert(fc.property(record, holds), runs(2000));
});

test('so has every line of every fixture', () => {
  const lines = ['clean', 'damaged'].flatMap(fixturesIn).flatMap((each) => String(each.bytes).split('\n'));
  const sketched = lines.filter((line) => sketch(line, FACTS));
  expect(sketched.length).toBeGreaterThan(lines.length / 2);
  for (const line of sketched) expect(factsOf(sketch(line, FACTS))).toBe(factsOf(JSON.parse(line)));
});
