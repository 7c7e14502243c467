import fs from 'node:fs';
import { expect, test } from 'vitest';
import { diagnose, stripThinking } from '../../../src/index.ts';
import { failing } from '../../support/cases/parts.js';
import { cdceJson, install, recordsOf, session } from '../../support/harness.js';
import { repaired } from '../../support/repairing.js';
import { text, thought } from '../../support/session-builder.js';

const usage = (read) => ({
  input_tokens: 3,
  cache_creation_input_tokens: 200,
  cache_read_input_tokens: read,
  output_tokens: 900,
  service_tier: 'standard',
  cache_creation: { ephemeral_5m_input_tokens: 200 },
});
const usagesIn = (bytes) => recordsOf(bytes).flatMap(({ message }) => message.usage ?? []);

test('stale usage is lowered in one figure, on the one line that the client goes by', async () => {
  const { output, changed } = await repaired((s) => {
    for (const read of [900_000, 950_000]) [s.ask('word '.repeat(2000)), s.reply(undefined, { usage: usage(read) })];
  });
  expect(changed).toEqual([4]);
  expect(usagesIn(output)).toEqual([usage(900_000), usage(expect.toSatisfy((read) => read > 3000 && read < 8000))]);
});

test("the newest client goes by a reply's last iteration, so that is lowered too", async () => {
  const iterations = [900_000, 950_000].map((read) => ({ type: 'message', ...usage(read) }));
  const { output } = await repaired((s) => [
    s.ask('word '.repeat(2000)),
    s.reply(undefined, { usage: { ...usage(1000), iterations } }),
  ]);
  const lowered = { type: 'message', ...usage(expect.toSatisfy((read) => read < 4000)) };
  expect(usagesIn(output)).toEqual([{ ...usage(1000), iterations: [iterations[0], lowered] }]);
});

test('so is usage that counts removed content', async () => {
  const s = session('shrunk', (s) => {
    const blocks = [thought({ thinking: 'word '.repeat(48_000) }), text(s.tag())];
    [s.ask(), s.reply(blocks, { usage: usage(20_000) }), s.ask(), s.reply(undefined, { usage: usage(70_000) })];
    [s.ask(), s.reply(undefined, { usage: usage(70_100) })];
  });
  expect(usagesIn((await stripThinking(s.bytes)).output)).toEqual([
    usage(20_000),
    usage(70_000),
    usage(expect.toSatisfy((read) => read > 15_000 && read < 25_000)),
  ]);
});

const long = (s) => Array.from({ length: 40 }, () => [s.ask('word '.repeat(2000)), s.reply()]);

test.each([
  ["This model's maximum context length is 102400 tokens.", 40_000, 60_000],
  [
    'maximum context length is 102400 tokens, but you requested 150000 (86000 in the messages, 64000 in the completion)',
    10_000,
    38_400,
  ],
  ['输入长度超过最大上下文长度 32768', 5000, 24_000],
])('"%s" is an error, and sets the budget of trim', async (message, least, most) => {
  const file = install(session('long', failing(message, long)));
  expect((await diagnose(file)).findings).toMatchObject([
    { check: 'context-size', severity: 'error', next: 'trim TARGET' },
  ]);
  const [{ after }] = cdceJson(['trim', file]).files;
  expect(after.tokens).toSatisfy((tokens) => tokens > least * 0.7 && tokens < most);
  expect((await diagnose(fs.readFileSync(file))).verdict).toBe('healthy');
});
