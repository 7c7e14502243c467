import { describe, expect, test } from 'vitest';
import {
  cdce,
  cdceJson,
  configDir,
  filesUnder,
  install,
  read,
  recordsOf,
  sentTags,
  session,
} from '../support/harness.js';
import { overlongSession } from '../support/long-session.js';
import { tagsIn } from '../support/session-builder.js';

describe('trim', () => {
  test('rescues a session that ends on "Prompt is too long" by appending, and can be undone', () => {
    const s = overlongSession();
    const file = install(s);
    expect(cdce(['doctor', file])).toMatchObject({ status: 1, stdout: expect.stringMatching(/cdce trim \w{8}\n$/) });
    const [{ before, after, verdict }] = cdceJson(['trim', file]).files;
    expect([before.tokens > 900_000, after.tokens < 150_000, verdict]).toEqual([true, true, 'healthy']);
    expect(read(file).startsWith(String(s.bytes))).toBe(true);
    expect(
      sentTags(read(file))
        .filter((tag) => s.expected.slice(-10).includes(tag))
        .sort(),
    ).toEqual(s.expected.slice(-10));
    const transcript = /\n(.*transcript-\w+\.md)/.exec(
      recordsOf(read(file)).find((line) => line.isCompactSummary).message.content,
    )[1];
    expect(tagsIn(read(transcript))).toEqual(s.expected);
    expect(cdceJson(['trim', file]).files[0].changes).toEqual([]);
    cdce(['undo', file]);
    expect(read(file)).toBe(String(s.bytes));
  });

  test('one endless turn keeps its prompt and its last steps, each call with its result', () => {
    const s = session('loop', (s) => {
      s.ask('Weed every bed. say-900');
      for (let step = 0; step < 60; step++) {
        const call = s.call();
        s.reply([call]);
        s.answer(call, { content: `${s.tag()} ${'weed '.repeat(step === 59 ? 50_000 : 1000)}` });
      }
    });
    const file = install(s);
    expect(cdceJson(['trim', file, '--max-tokens', '20000']).files[0]).toMatchObject({
      verdict: 'healthy',
      changes: [{ check: 'trim' }],
    });
    expect([sentTags(read(file))[0], sentTags(read(file)).at(-1)]).toEqual(['say-900', 'say-060']);
  });

  test('a dry run, or a budget that is no number, writes nothing', () => {
    const file = install(overlongSession());
    expect([cdce(['trim', file, '--dry-run']).status, cdce(['trim', file, '--max-tokens', 'lots']).status]).toEqual([
      0, 2,
    ]);
    expect(filesUnder(configDir())).toHaveLength(1);
  });
});
