import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { projectDir } from '../../src/store/layout.ts';
import {
  cdce,
  cdceJson,
  configDir,
  filesUnder,
  folder,
  home,
  install,
  read,
  recordsOf,
  sentTags,
  session,
  write,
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
    expect(sentTags(read(file))).toEqual(['say-900', 'say-060']);
  });

  test('a dry run, or a budget that is no number, writes nothing', () => {
    const file = install(overlongSession());
    expect([cdce(['trim', file, '--dry-run']).status, cdce(['trim', file, '--max-tokens', 'lots']).status]).toEqual([
      0, 2,
    ]);
    expect(filesUnder(configDir())).toHaveLength(1);
  });
});

describe('move', () => {
  function project() {
    const [from, to] = [home('old'), folder('old-renamed')];
    const s = session('mover', () => {}, { cwd: from });
    const stored = write(path.join(projectDir(configDir(), from), s.id, 'tool-results/a.txt'), 'output');
    s.toolTurn({}, { content: `Saved to ${stored}` });
    const file = install(s, from);
    write(
      file.replace('.jsonl', '/subagents/agent-a.jsonl'),
      session('agent', (a) => a.ask(stored), { isSidechain: true, cwd: from }).bytes,
    );
    const snapshot = () =>
      Object.fromEntries(
        filesUnder(path.join(configDir(), 'projects')).map((name) => [
          name,
          read(path.join(configDir(), 'projects', name)),
        ]),
      );
    return { s, from, to, snapshot, moved: path.join(projectDir(configDir(), to), `${s.id}.jsonl`) };
  }

  test('takes the folder along, mends paths, leaves no copy, and can be undone', () => {
    const { s, from, to, snapshot, moved } = project();
    const before = snapshot();
    const data = write(path.join(from, 'data.jsonl'), s.bytes);
    expect(cdce(['move', from, '--cwd', to, '--dry-run']).status).toBe(0);
    expect(snapshot()).toEqual(before);
    expect(cdce(['move', from, '--cwd', to]).status).toBe(0);
    expect(filesUnder(projectDir(configDir(), from))).toEqual([]);
    expect(read(data)).toBe(String(s.bytes));
    const lines = recordsOf(read(moved));
    expect(new Set(lines.map(({ cwd }) => cwd))).toEqual(new Set([to]));
    expect(read(lines[3].message.content[0].content.replace('Saved to ', ''))).toBe('output');
    expect(read(recordsOf(read(moved.replace('.jsonl', '/subagents/agent-a.jsonl')))[0].message.content)).toBe(
      'output',
    );
    expect(cdce(['undo', s.id]).status).toBe(0);
    expect(snapshot()).toEqual(before);
  });

  test('overwrites nothing, and needs a real folder', () => {
    const { from, to, snapshot, moved } = project();
    expect(cdce(['move', from, '--cwd', home('typo')]).status).toBe(2);
    write(moved, 'taken');
    const before = snapshot();
    expect(cdce(['move', from, '--cwd', to])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('already exists'),
    });
    expect([snapshot(), fs.existsSync(path.join(configDir(), 'cdce'))]).toEqual([before, false]);
  });
});
