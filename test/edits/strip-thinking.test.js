import { expect, test } from 'vitest';
import { SIGN_OF_THINKING } from '../../src/edits/strip-thinking.ts';
import { loadSession } from '../../src/session/file/load.ts';
import { bufferSource } from '../../src/session/file/source.ts';
import { cdceJson, home, read, session, write } from '../support/harness.js';
import { text, thought } from '../support/session-builder.js';

const escaped = (word) => word.replace(/./g, (letter) => `\\u00${letter.charCodeAt(0).toString(16)}`);

/** Over 5 MiB, so that its history is not loaded. With `thinks` off, it is what stripping has to leave. */
const compacted = (thinks) =>
  session('compacted', (s) => {
    const thinking = () => {
      const parent = s.tip;
      s.reply([thought()]);
      if (!thinks) [s.tip] = [parent, s.lines.pop()];
      return s.tip;
    };
    s.meta('summary', { summary: 'Names a later line' });
    for (let turn = 0; turn < 100; turn++) {
      s.ask(`${s.tag()} ${'bed of beans '.repeat(4500)}`);
      s.reply();
    }
    s.ask();
    s.lines[0].leafUuid = thinking();
    const fork = s.tip;
    s.reply([text(`${thinks ? '\n<thinking>Hm.</thinking>\n' : ''}Flattened`)]);
    s.turn();
    s.tip = fork;
    s.reply([text('Retried, far from its parent')]);
    s.ask('I was thinking" of <think> tags');
    const [flattened] = s.reply([text(`${thinks ? '<think>Hm.</think>' : ''}Escaped`)]);
    s.spoil(flattened, (json) => `${json.replaceAll('<', '\\u003c')}\n`);
    s.ask();
    thinking();
    s.compact();
    s.ask();
    thinking();
    s.reply();
    s.turn()[0].timestamp = '2020-01-01T00:00:00.000Z';
  });

test('in compacted history, thinking goes and every line that named it is relinked', () => {
  const file = write(home('a.jsonl'), compacted(true).bytes);
  const wanted = compacted(false);
  const [{ findings, changes }] = cdceJson(['strip-thinking', file]).files;
  expect(read(file) === String(wanted.bytes)).toBe(true);
  expect(changes.map(({ line }) => line)).toEqual([204, 203]);
  expect(findings).toMatchObject([{ check: 'timestamps', line: wanted.lines.length - 1 }]);
});

test('of that history, only the lines with a sign of thinking and those that name them are loaded', () => {
  const { skipped } = loadSession(bufferSource(compacted(true).bytes), SIGN_OF_THINKING);
  expect([skipped.lineCount, skipped.excerpts.length]).toEqual([211, 5 + 4]);
});

test.each([
  ['an id', (json, { uuid }) => json.replace(`"parentUuid":"${uuid}`, `"parentUuid":"${escaped(uuid)}`)],
  ['a type', (json) => json.replaceAll('"thinking"', `"${escaped('thinking')}"`)],
])('%s that is written in escapes is not missed', (_, disguise) => {
  const s = compacted(true);
  const file = write(home('a.jsonl'), disguise(String(s.bytes), s.lines[202]));
  expect(read(file) === String(s.bytes)).toBe(false);
  cdceJson(['strip-thinking', file]);
  expect(read(file) === String(compacted(false).bytes)).toBe(true);
});

test('a diff gives the line of a new parent in compacted history', () => {
  const [{ diff }] = cdceJson(['strip-thinking', write(home('a.jsonl'), compacted(true).bytes), '--diff']).files;
  expect(diff.find(({ line }) => line === 207).fields).toMatchObject([
    { after: expect.stringMatching(/\(line 202\)$/) },
  ]);
});
