import fs from 'node:fs';
import type { Finding } from '../api.ts';
import { type Delivery, deliver } from '../operations/deliver.ts';
import { withSession } from '../operations/input.ts';
import { type Loading, remedyFor } from '../operations/remedy.ts';
import { subagentFinder } from '../store/find.ts';
import { stemOf } from '../store/layout.ts';
import { holderOf } from '../store/open-clients.ts';
import { type OpenFile, retrying, withFile } from '../store/open-file.ts';
import { release } from './copy.ts';
import { isKnownSound, noteSound } from './glance.ts';
import type { Due, State } from './state.ts';
import { bringForward } from './twins.ts';

const checksOf = (findings: readonly Finding[]) => [...new Set(findings.map(({ check }) => check))].join(', ');

function repairFile(file: string, delivery: Delivery, loading?: Loading) {
  return withSession(file, false, delivery.options, async (loaded) => {
    const { isNeeded, cured, left, writeTo } = await remedyFor(loaded, { loading });
    const backup = isNeeded ? await writeTo(delivery, file, { replaces: loaded.file }) : undefined;
    return { backup, cured, left };
  });
}

/** The session and its subagents, as one change. */
async function repairAll({ path: file, loading }: Due, state: State): Promise<void> {
  const markRepaired = () => state.known.update(stemOf(file), { path: file, repairedAt: Date.now() });
  const { agents, own } = await deliver('guard', { configDir: state.configDir, keepsTime: true }, async (delivery) => {
    const agents = [];
    for (const agent of subagentFinder().all(file))
      agents.push((await repairFile(agent, delivery).catch((error) => state.logFailure(error, agent))) ?? []);
    const own = await repairFile(file, delivery, loading);
    // Marked on both sides of the rename, for the hook of a client that is loading the file right now.
    if (own.backup) markRepaired();
    return { agents: agents.flat(), own };
  });
  if (own.backup) markRepaired();
  const backup = [own, ...agents].find((result) => result.backup)?.backup;
  const cured = [own, ...agents].flatMap((result) => result.cured);
  if (backup)
    state.log({
      kind: 'repaired',
      path: file,
      message:
        checksOf(cured) || (loading?.base ? `with what was said in ${stemOf(loading.base.path)}` : 'parent-chain'),
      backup,
    });
  const message = checksOf(own.left);
  const isLogged = () => state.events().findLast(({ path }) => path === file)?.message === message;
  // A copy that was taken up has had the cure.
  if (message && !state.known.get(stemOf(file))?.twin && (backup || !isLogged()))
    state.log({ kind: 'left', path: file, message });
}

/** Whether a session has no error. The hooks are then spared its check. */
export async function certify(file: string, state: State): Promise<boolean> {
  if (await withFile(file, (open) => isKnownSound(open, state.known.get(stemOf(file))?.sound))) return true;
  return withSession(file, false, state, async (loaded) => {
    const { isNeeded, left } = await remedyFor(loaded);
    if (isNeeded || left.length) return false;
    noteSound(loaded.file as OpenFile, loaded.session, state);
    return true;
  });
}

async function settle(due: Due, state: State): Promise<void> {
  const { path: file, copy, original, origin } = due;
  release(origin?.copy, file, state);
  if (!fs.existsSync(file)) return;
  await retrying(() => repairAll(due, state));
  release(copy, file, state);
  await certify(file, state);
  if (!original || !fs.existsSync(original) || holderOf([original], state.configDir)) return;
  await retrying(() => bringForward(original, file, state));
  await certify(original, state);
}

/** Repairs the sessions that every client has let go of, with `first` ahead of those that dead watchers left. */
export async function settleReleased(state: State, first?: string): Promise<void> {
  const isHeld = ({ path: file }: Due) => Boolean(holderOf([file], state.configDir));
  const rank = ([id, { original }]: [string, Due]) => (original ? 2 : Number(id !== first));
  for (const [id] of state.due.entries().sort((a, b) => rank(a) - rank(b))) {
    const due = state.due.get(id);
    if (!due || isHeld(due)) continue;
    await settle(due, state).catch((error) => isHeld(due) || state.logFailure(error, due.path));
    // A client that has come in meanwhile has a watcher of its own, which takes the session over.
    if (!isHeld(due)) state.due.delete(id);
  }
}
