import { describe, expect, test } from 'vitest';
import { diagnose } from '../../../src/index.ts';
import { context } from '../../../src/operations/context.ts';
import { inspect } from '../../../src/operations/inspect.ts';
import { trimOutlook } from '../../../src/operations/trim-outlook.ts';
import { loadSession } from '../../../src/session/file/load.ts';
import { bufferSource } from '../../../src/session/file/source.ts';
import { cdce, cdceJson, configDir, install, session } from '../../support/harness.js';
import { listing, work } from '../../support/long-session.js';
import { media, png, text } from '../../support/session-builder.js';

/** Turns of about 1,300 tokens from the text, each of which the API counts as `growth`. */
const metered = (turns, { model = 'claude-sonnet-4-5-20250929', growth = 0 } = {}) =>
  session(`${turns} ${model} ${growth}`, (s) => {
    for (let turn = 1; turn <= turns; turn++) {
      const call = s.call({ input: { file_path: `bed-${turn}.txt` } });
      const usage = (done) => ({ input_tokens: 15_000 + done * growth, output_tokens: 20 });
      s.ask();
      s.reply([call], { model, usage: usage(turn - 1) });
      s.answer(call, { content: listing('bed') });
      s.reply(undefined, { model, usage: usage(turn) });
    }
  });

describe('show --context', () => {
  const s = session('kinds', (s) => {
    work(s, 8);
    const call = s.call({ name: 'Bash', input: { command: 'make \u001b[2Jall' } });
    s.ask([text('Look'), media(png(1500, 1000))]);
    s.reply([call]);
    s.answer(call, { content: listing('log').repeat(9) });
    s.reply();
  });

  test('gives kinds that add up, and the ten largest items with their lines', () => {
    const { tokens, kinds, largest } = cdceJson(['show', install(s), '--context']).context;
    expect(Object.values(kinds).reduce((sum, each) => sum + each)).toBe(tokens);
    expect(largest).toHaveLength(10);
    expect(largest.slice(0, 2)).toMatchObject([
      { kind: 'toolOutput', line: s.lines.length - 1, about: expect.stringContaining('Bash make') },
      { kind: 'media', line: s.lines.length - 3, tokens: 2002 },
    ]);
  });

  test('draws bars, in which a command stays text', () => {
    const { stdout } = cdce(['show', install(s), '--context']);
    expect(stdout).toMatch(/tool output +[\d,]+ {2}█+ +\d+%[\s\S]*The largest:\n {2}tool output .*Bash make/);
    expect(stdout).not.toContain('\u001b');
  });

  test('agrees with the screen, the preview of a fix, and trim before and after', async () => {
    const file = install(metered(40, { growth: 2000 }));
    const before = cdceJson(['show', file, '--context']).context;
    expect((await inspect(file, { configDir: configDir() })).context).toEqual(before);
    expect(cdceJson(['fix', file, '--dry-run']).files[0].before.tokens).toBe(before.tokens);
    const [result] = cdceJson(['trim', file, '--max-tokens', '25%']).files;
    const after = cdceJson(['show', file, '--context']).context;
    expect([result.context, result.after.tokens]).toEqual([{ before, after }, after.tokens]);
  });
});

test("a session's own counts correct the estimate, unless they cannot be true", async () => {
  const of = async (growth) => await context(metered(40, { growth }).bytes);
  expect(await of(2000)).toMatchObject({ basis: 'recorded', tokens: expect.closeTo(80_000, -4) });
  expect(await of(1000)).toMatchObject({ basis: 'recorded', tokens: expect.closeTo(40_000, -4) });
  expect([await of(0), await of(90_000)]).toMatchObject([{ basis: 'text' }, { tokens: (await of(0)).tokens }]);
});

test.each([
  ['claude-sonnet-4-5-20250929', 200, 0, true],
  ['claude-haiku-4-5', 200, 0, true],
  ['glm-4.6', 200, 0, true],
  ['claude-sonnet-4-5-20250929', 200, 1300, false],
  ['claude-sonnet-4-5[1m]', 200, 0, false],
  ['claude-opus-4-6', 200, 0, false],
  ['us.anthropic.claude-opus-4-7-v1', 200, 0, false],
  ['claude-opus-4-7', 900, 0, true],
])('%s with %i turns that grow by %i is told to trim: %s', async (model, turns, growth, isTold) => {
  const { findings } = await diagnose(metered(turns, { model, growth }).bytes);
  expect(findings.some(({ next }) => next === 'trim TARGET')).toBe(isTold);
});

test('there is an outlook only near a known window, and a trim frees about what it says', () => {
  const outlookOf = (s) => trimOutlook(loadSession(bufferSource(s.bytes)));
  const near = metered(110, { growth: 1300 });
  const others = [{ growth: 800 }, { growth: 1300, model: 'claude-opus-4-7' }, { growth: 1300, model: 'glm-4.6' }];
  expect(others.map((each) => outlookOf(metered(110, each)))).toEqual([undefined, undefined, undefined]);
  const { window, frees, maxTokens } = outlookOf(near);
  const [{ before, after }] = cdceJson(['trim', install(near), '--max-tokens', String(maxTokens)]).files;
  expect([window, (before.tokens - after.tokens) / frees]).toEqual([200_000, expect.closeTo(1, 1)]);
});
