import fs from 'node:fs';
import { expect, test } from 'vitest';
import { release } from '../../src/guard/copy.ts';
import { settleReleased } from '../../src/guard/settle.ts';
import { State } from '../../src/guard/state.ts';
import { brokenSession, configDir, home, install, write } from '../support/harness.js';

test("a copy that a fork's hook is taking over outlives its session, and goes with the last that names it", async () => {
  const state = new State(configDir());
  const [parent, fork] = [install(brokenSession()), home('fork.jsonl')];
  const file = write(home('copy.jsonl'), brokenSession().bytes);
  const copy = { path: file, mtimeMs: fs.statSync(file).mtimeMs };
  state.due.update('fork', { path: fork, origin: { path: parent, copy } });
  release(copy, parent, state);
  expect(fs.existsSync(file)).toBe(true);
  await settleReleased(state);
  expect(fs.existsSync(file)).toBe(false);
});
