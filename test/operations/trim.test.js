import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  cdce,
  cdceJson,
  configDir,
  filesUnder,
  folder,
  install,
  read,
  recordsOf,
  sentTags,
  session,
} from '../support/harness.js';
import { listing, overlongSession, work } from '../support/long-session.js';
import { media, png, tagsIn, text } from '../support/session-builder.js';
import { shelved, stubPaths } from '../support/trimming.js';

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

  test.each([
    ['20000', 20_000],
    ['20,000', 20_000],
    ['2e4', 20_000],
    ['20k', 20_000],
    ['0.5M', 500_000],
    ['0.01%', 1000],
    ...['0%', '120%', '999', '-5k', '20kb', ''].map((given) => [given, undefined]),
  ])('--max-tokens %s is %s', (given, tokens) => {
    const file = install(session('short', (s) => s.turn()));
    expect(cdceJson(['trim', file, `--max-tokens=${given}`]).files?.[0].maxTokens).toBe(tokens);
  });

  test('a session that fits is told what a smaller budget would free, and the command does it', () => {
    const s = session('fits', (s) => work(s, 20));
    const file = install(s);
    const [, frees, command] = /could free about ([\d,]+) tokens.*: {2}cdce (.*)/.exec(cdce(['trim', file]).stdout);
    expect(read(file)).toBe(String(s.bytes));
    const [{ before, after }] = cdceJson(command.split(' ')).files;
    expect((before.tokens - after.tokens) / frees.replace(',', '')).toBeCloseTo(1, 1);
    expect(sentTags(read(file))).toEqual(s.expected);
  });

  test('it prints the context before and after, and --redact leaves out what the items are about', () => {
    const file = install(session('printed', (s) => work(s, 20)));
    const args = ['trim', file, '--max-tokens', '25%', '--dry-run'];
    expect(cdce(args).stdout).toMatch(/before +after\n[\s\S]*tool output +[\d,]+ +█+ +[\d,]+ +█+/);
    expect([args, [...args, '--redact']].map((each) => /bed-\d/.test(JSON.stringify(cdceJson(each))))).toEqual([
      true,
      false,
    ]);
  });

  test('what the stubs point to follows a move, and goes with an undo', () => {
    const file = install(session('moved', (s) => work(s, 20)));
    cdce(['trim', file, '--max-tokens', '25%']);
    const [{ to }] = Object.values(cdceJson(['move', file, '--cwd', folder('elsewhere')])).find(Array.isArray);
    expect(new Set(stubPaths(read(to)).map(path.dirname))).toEqual(new Set([path.join(to.slice(0, -6), 'trimmed')]));
    expect(shelved(read(to))).toContain(listing('bed-0'));
    for (const each of [to, file]) cdce(['undo', each]);
    expect(fs.readdirSync(path.dirname(file))).toEqual([path.basename(file)]);
  });

  test.each([0, 6e6])('the transcript starts before earlier compactions, with %i bytes more', (padding) => {
    const s = session('compacted', (s) => {
      s.ask([text(s.tag()), media(png(9, 9))]);
      const call = s.call();
      s.reply([call]);
      s.answer(call, {}, { toolUseResult: { stdout: 'x'.repeat(padding) } });
      for (let round = 0; round < 2; round++) [s.compact(), work(s, 5)];
    });
    const [{ transcript }] = cdceJson(['trim', install(s), '--max-tokens', '50%']).files;
    expect(
      read(transcript)
        .replace(/^# .*/, '')
        .match(/say-\d+/g),
    ).toEqual(tagsIn(s.lines));
    const image = /!\[image\]\((.*)\)/.exec(read(transcript))[1];
    expect(fs.readFileSync(path.join(path.dirname(transcript), image))).toEqual(png(9, 9));
  });

  test('a dry run, or a budget that is no number, writes nothing', () => {
    const file = install(overlongSession());
    expect([cdce(['trim', file, '--dry-run']).status, cdce(['trim', file, '--max-tokens', 'lots']).status]).toEqual([
      0, 2,
    ]);
    expect(filesUnder(configDir())).toHaveLength(1);
  });
});
