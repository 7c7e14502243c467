// The program that the client's hooks run. On a healthy session it loads nothing more, and prints nothing.

import fs from 'node:fs';
import { NEAR_SHARE, SMALL_WINDOW } from '../session/context/models.ts';
import { defaultConfigDir } from '../store/layout.ts';
import { withFile } from '../store/open-file.ts';
import { isKnownSound, lastReplyIn, tokensAfter } from './glance.ts';
import { State } from './state.ts';
import { enter, readVisit, type Visit } from './visit.ts';

/** The longest that a client takes from reading a file to running the hook. */
const LOADING_MS = 1500;

const attendant = () => import('./attend.ts');

async function onLoad(visit: Visit, state: State): Promise<string | undefined> {
  const { sound, twin, repairedAt = 0 } = state.known.get(visit.id) ?? {};
  const isUnsure = repairedAt > Math.max(visit.entry?.startedAt ?? Infinity, Date.now() - LOADING_MS);
  const isSound = !isUnsure && (await withFile(visit.path, (file) => isKnownSound(file, sound)));
  return (
    (twin && fs.existsSync(twin) && (await (await attendant()).pointToTwin(visit, twin, state))) ||
    (isSound ? undefined : (await attendant()).checkLoaded(visit, state, isUnsure))
  );
}

/** What the user has to be told, if anything. */
async function respond(visit: Visit, state: State): Promise<string | undefined> {
  const { copy, origin } = enter(visit, state);
  if (visit.moment === 'other' || !fs.existsSync(visit.path)) return undefined;
  const ofFork = origin && (await (await attendant()).checkFork(visit, origin, state));
  if (ofFork) return ofFork;
  if (visit.moment === 'load') return onLoad(visit, state);
  const reply = await withFile(visit.path, lastReplyIn);
  if (copy || reply?.isApiErrorMessage) return (await attendant()).checkOpen(visit, state);
  const tokens = visit.moment === 'reply' && reply ? tokensAfter(reply) : 0;
  const roomyUpTo = state.known.get(visit.id)?.roomyUpTo ?? (visit.window ?? SMALL_WINDOW) * NEAR_SHARE;
  return tokens >= roomyUpTo ? (await attendant()).checkRoom(visit, tokens, state) : undefined;
}

async function main(parent: string | undefined): Promise<void> {
  if (parent === '--where') return console.log(import.meta.filename);
  const state = new State(defaultConfigDir());
  let visit: Visit | undefined;
  try {
    visit = readVisit(fs.readFileSync(0, 'utf8'), Number(parent) || process.ppid, state);
    // The client shows a `systemMessage` to the user, and does not send it to the model.
    const systemMessage = await respond(visit, state);
    if (systemMessage) console.log(JSON.stringify({ systemMessage }));
  } catch (error) {
    state.logFailure(error, visit?.path);
  }
}

main(process.argv[2]);
