import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stripThinkingEdit } from '../../src/edits/strip-thinking.ts';
import { stripThinking } from '../../src/operations/strip-thinking.ts';
import { loadSession } from '../../src/session/file/load.ts';
import { bufferSource } from '../../src/session/file/source.ts';
import { cdce, cdceJson, home, read, recordsOf, session, write } from '../support/harness.js';
import { runs } from '../support/runs.js';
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

test('none of that history is loaded for it', () => {
  const { skipped, lines } = loadSession(bufferSource(compacted(true).bytes), stripThinkingEdit(false));
  expect([skipped.lineCount, lines.length]).toEqual([211, 7]);
});

test('more thinking lines than the heap could hold at once are stripped', () => {
  const long = (thinks) =>
    session('long', (s) => {
      for (let turn = 0; turn < 40_000; turn++) {
        const prompt = s.ask();
        s.reply([thought(), text('Yes.')])[1].parentUuid = thinks ? s.lines.at(-2).uuid : prompt.uuid;
        if (!thinks) s.lines.splice(-2, 1);
      }
      s.compact();
      s.turn();
    }).bytes;
  const file = write(home('a.jsonl'), long(true));
  expect(cdce(['strip-thinking', file], { node: ['--max-old-space-size=48'] }).stdout).toContain('40,000 thinking');
  expect(fs.readFileSync(file).equals(long(false))).toBe(true);
});

test('history that names thinking in the live part is relinked', () => {
  const s = compacted(true);
  const thinking = s.lines.findLast((line) => line.message?.content?.[0]?.type === 'thinking');
  s.lines[0].leafUuid = thinking.uuid;
  const file = write(home('a.jsonl'), s.bytes);
  cdceJson(['strip-thinking', file]);
  expect(recordsOf(read(file))[0].leafUuid).toBe(thinking.parentUuid);
});

test('a uuid that a later line of text has too is still named, and the history is not reported on', () => {
  const s = compacted(true);
  const thinking = s.lines[202];
  s.lines.splice(209, 0, { ...thinking, message: { ...thinking.message, content: [text('Revised')] } });
  const file = write(home('a.jsonl'), s.bytes);
  expect(cdceJson(['strip-thinking', file]).files[0].findings).toMatchObject([{ check: 'timestamps' }]);
  expect(recordsOf(read(file))[0].leafUuid).toBe(thinking.uuid);
  expect(read(file)).not.toContain('"type":"thinking"');
});

const oneLine = (s, content) => Object.assign(s.reply()[0].message, { content });
const STEPS = {
  turn: (s) => s.toolTurn(),
  parallel: (s) => s.parallelTurn(),
  rewound: (s) => s.rewound(),
  compacted: (s) => s.compact(),
  thoughts: (s) => s.reply([thought(), thought(), { type: 'redacted_thinking', data: 'abc' }]),
  together: (s) => oneLine(s, [thought(), text('Één'), thought(), text('Two')]),
  flattened: (s) => oneLine(s, [text('<thinking>Hm.</thinking>\nAnswer'), thought()]),
  allFlattened: (s) => oneLine(s, [text('<think>Hm.</think>')]),
  summarized: (s) => s.lines.unshift({ type: 'summary', summary: 'Beds', leafUuid: s.tip }),
  quoted: (s) => s.ask([text(String(s.tip))], { sourceToolAssistantUUID: s.tip }),
  reordered: (s) => s.lines.push({ type: 'user', ...(s.ask() && s.lines.pop()) }),
  spaced: (s) => s.spoil(s.ask(), (json) => `${json.replace('{', '{ ')}\n`),
  replayed: (s) => s.lines.push(...s.reply([thought(), text('Twice')]).map((line) => structuredClone(line))),
  revised: (s) => s.lines.push({ ...s.reply([thought()])[0], message: { role: 'assistant', content: [text('New')] } }),
  rooted: (s) => Object.assign(s.reply([thought()])[0], { parentUuid: null }),
  twin: (s) => s.lines.push({ ...s.turn()[1], message: { role: 'assistant', content: [thought()] } }),
  blank: (s) => s.lines.push('\n'),
};

test('history that is swept comes out as it does when all of it is loaded, with the same report', async () => {
  const steps = fc.array(fc.constantFrom(...Object.keys(STEPS)), { maxLength: 12, size: 'max' });
  const property = fc.asyncProperty(steps, steps, steps, fc.boolean(), async (names, kept, later, flattenedOnly) => {
    const { bytes } = session('swept', (s) => {
      s.ask('bed of beans '.repeat(410_000));
      for (const name of names) STEPS[name](s);
      s.compact();
      // Signed thinking that goes only as an aftermath is not looked for in the history.
      const live = (some) => some.filter((name) => !flattenedOnly || name !== 'summarized');
      for (const name of live(kept.slice(8))) STEPS[name](s);
      s.compact(kept.length % 2 ? () => s.toolTurn() : undefined);
      for (const name of live(later.slice(6))) STEPS[name](s);
      s.turn();
    });
    const [swept, loaded] = await Promise.all(
      [false, true].map((diff) => stripThinking(bytes, { flattenedOnly, diff }).catch(String)),
    );
    // A twin can stand in the way of a message that is sent.
    if (/would lose/.test(loaded)) return void expect(String(swept)).toBe(loaded);
    expect(swept.output.equals(loaded.output)).toBe(true);
    expect([swept.changes, swept.freedBytes]).toEqual([loaded.changes, bytes.length - swept.output.length]);
  });
  await fc.assert(property, runs(60));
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
