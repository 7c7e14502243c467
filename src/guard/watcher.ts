// One process for each client, started by its first hook. A kill runs no hook, so only this can see a session end.

import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Memo } from '../operations/remedy.ts';
import { entriesIn } from '../store/clients.ts';
import { defaultConfigDir } from '../store/layout.ts';
import { isRunning } from '../store/processes.ts';
import { isSpare, withOpenSession } from './copy.ts';
import { settleReleased } from './settle.ts';
import { State } from './state.ts';

/** Short, since a repair has to land before a client that is started at once reads the file. */
const TICK_MS = 40;
const LONGEST_REST_MS = 500;

const state = new State(defaultConfigDir());
const pid = Number(process.argv[2]);

/** Gives a function that says whether any of the files has changed since it was last asked. */
function changeDetector() {
  let last = '';
  return (...files: string[]) => {
    const stats = files.map((file) => fs.statSync(file, { throwIfNoEntry: false }));
    const [was, now] = [last, stats.map((each) => [each?.ino, each?.size, each?.mtimeMs]).join()];
    last = now;
    return was !== now;
  };
}

const hasGrown = changeDetector();
const memo: Memo = new Map();
let restsUntil = 0;

/** No hook runs after an interrupt or a failed request, and the line may be typed next. */
async function keepCopyFresh(sessionId: string): Promise<void> {
  const due = Date.now() < restsUntil ? undefined : state.due.get(sessionId);
  const copy = due?.copy;
  if (!copy || !hasGrown(due.path) || !isSpare(copy, state)) return;
  const began = Date.now();
  await withOpenSession(due, state, ({ writeCopy }) => writeCopy(), memo).catch(
    (error) => isSpare(copy, state) && state.logFailure(error, due.path),
  );
  // A large session in a busy turn would otherwise take a whole core.
  restsUntil = Date.now() + Math.min(Date.now() - began, LONGEST_REST_MS);
}

function forgetTheGone(): void {
  for (const [key, client] of state.clients.entries()) if (!isRunning(client)) state.clients.delete(key);
  for (const [id, known] of state.known.entries()) if (!fs.existsSync(known.path)) state.known.delete(id);
}

async function watch(): Promise<void> {
  const hasMoved = changeDetector();
  let client = state.clients.get(pid);
  while (client && isRunning(client)) {
    if (client.watcher && client.watcher.pid !== process.pid && isRunning(client.watcher)) return;
    if (hasMoved(state.clients.fileOf(pid), entriesIn(state.configDir).fileOf(pid))) await settleReleased(state);
    await keepCopyFresh(client.sessionId);
    await sleep(TICK_MS);
    // `guard off` takes the record away.
    client = state.clients.get(pid);
  }
  if (!client) return;
  await settleReleased(state, client.sessionId);
  forgetTheGone();
}

watch().catch((error) => state.logFailure(error));
