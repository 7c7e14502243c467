import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { deliver } from '../../src/operations/deliver.ts';
import { repair } from '../../src/operations/fix.ts';
import { trim } from '../../src/operations/trim.ts';
import { undo } from '../../src/operations/undo.ts';
import { withFile } from '../../src/store/open-file.ts';
import {
  brokenSession,
  cdce,
  cdceJson,
  configDir,
  filesUnder,
  install,
  read,
  session,
  write,
} from '../support/harness.js';
import { family, openInClient, projects, wordySession } from '../support/projects.js';

const own = () => path.join(configDir(), 'cdce');

test('a healthy file causes no write at all', () => {
  const file = install(session('fine', (s) => s.turn()));
  for (const command of ['fix', 'strip-thinking', 'trim', 'undo']) cdce([command, file]);
  expect([fs.readdirSync(configDir()), filesUnder(configDir()).length]).toEqual([['projects'], 1]);
});

test('of two trims at once, the loser changes nothing', async () => {
  const file = install(wordySession());
  const runs = await Promise.allSettled([2000, 1500].map((maxTokens) => trim(file, { maxTokens })));
  expect(runs.map(({ reason }) => reason?.message).sort()).toEqual([
    expect.stringContaining('changed while'),
    undefined,
  ]);
  const transcript = runs.find(({ value }) => value).value.remarks[0].split(' is in ')[1];
  expect(read(transcript)).toContain('say-014');
  expect(filesUnder(path.dirname(file))).toHaveLength(3);
});

test('fix --all is one change for each session, and goes on past one that fails', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((seed) => family(seed));
  const before = [read(b.file), read(b.agent)];
  openInClient(b.id);
  write(c.agent, Buffer.of(1, 2, 3));
  const written = cdceJson(['fix', '--all']).files.flatMap((result) => result.written ?? []);
  expect([written.sort(), read(b.file), read(b.agent)]).toEqual([[a.file, a.agent, c.file].sort(), ...before]);
  expect(cdceJson(['undo', '--list']).backups).toHaveLength(2);
});

test('a failure that the caller passes over still calls the whole change off', async () => {
  const { file, agent } = family();
  const before = projects();
  const change = deliver('fix', {}, async (delivery) => {
    await repair(agent, { delivery });
    await delivery.file(file, [Buffer.from('other')], {}).catch(() => {});
  });
  await expect(change).rejects.toThrow('already exists');
  expect([projects(), filesUnder(own())]).toEqual([before, []]);
});

test('a file can keep its time, and a change can leave no backup', async () => {
  const file = install(brokenSession());
  fs.utimesSync(file, 1000, 1000);
  const { written, backup } = await repair(file, { keepsTime: true, isUndoable: false });
  expect([written, backup, fs.statSync(file).mtimeMs, filesUnder(own())]).toEqual([file, undefined, 1e6, []]);
});

test('a file that is no session joins a change, and keeps its later lines on undo', async () => {
  const [file, log] = [install(brokenSession()), write(path.join(configDir(), 'history.jsonl'), 'old\n')];
  await deliver('fix', {}, async (delivery) => {
    await withFile(log, (replaces) => delivery.file(log, [Buffer.from('new\n')], { replaces }));
    await repair(file, { delivery });
  });
  fs.appendFileSync(log, 'later\n');
  expect(read(log)).toBe('new\nlater\n');
  await undo([file], { configDir: configDir() });
  expect(read(log)).toBe('old\nlater\n');
});
