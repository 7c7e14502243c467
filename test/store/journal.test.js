import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { recover } from '../../src/operations/recover.ts';
import { lock } from '../../src/store/journal.ts';
import { brokenSession, cdce, configDir, install, write } from '../support/harness.js';

test('doctor neither waits for a change that is under way, nor disturbs it', async () => {
  const { journal } = await lock(configDir());
  expect(cdce(['doctor', install(brokenSession())])).toMatchObject({ status: 1, stderr: '' });
  expect(fs.existsSync(journal.path)).toBe(true);
});

test('a run in another container counts as going until it has long been silent', async () => {
  const file = write(path.join(configDir(), 'cdce/pending/7+1+abc+0'), '{"command":"move"}\n{"torn');
  expect(await recover(configDir())).toEqual([]);
  fs.utimesSync(file, 1000, 1000);
  expect([await recover(configDir()), fs.existsSync(file)]).toEqual([['an interrupted `move` was rolled back'], false]);
});
