import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { projectDir } from '../../../src/store/layout.ts';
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
  session,
  write,
} from '../../support/harness.js';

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

  test('takes the folder along, rewrites paths, leaves no copy, and can be undone', () => {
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

  test("rewrites a fork's paths into another moved session, and not those into one that stays", () => {
    const { s, from, to } = project();
    const inOld = (id) => path.join(projectDir(configDir(), from), id, 'a.txt');
    const elsewhere = (cwd) => `C:\\Users\\me\\${path.basename(projectDir(configDir(), cwd))}\\${s.id}\\a.txt`;
    const fork = session('fork', (f) => f.ask(`${inOld(s.id)} ${inOld('stays')} ${elsewhere(from)}`), { cwd: from });
    install(fork, from);
    const { moved } = cdceJson(['move', from, '--cwd', to]);
    expect(recordsOf(read(moved.find(({ id }) => id === fork.id).to))[0].message.content).toBe(
      `${path.join(projectDir(configDir(), to), s.id, 'a.txt')} ${inOld('stays')} ${elsewhere(to)}`,
    );
  });

  test('moves nothing where one session cannot be read, and names it', () => {
    const { from, to, snapshot } = project();
    write(path.join(projectDir(configDir(), from), 'zzz.jsonl'), Buffer.of(1, 2, 3));
    const before = snapshot();
    expect([cdce(['move', from, '--cwd', to]), snapshot()]).toMatchObject([
      { status: 2, stderr: expect.stringContaining('zzz.jsonl') },
      before,
    ]);
  });
});
