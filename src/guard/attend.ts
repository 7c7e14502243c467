// The part of a hook's work that needs the checks. It is loaded only where a glance does not settle the matter.

import { withSession } from '../operations/input.ts';
import { trimOutlook } from '../operations/trim-outlook.ts';
import { NEAR_SHARE, windowOf } from '../session/context/models.ts';
import { beginsAs, checksumOf } from '../store/checksum.ts';
import { stemOf } from '../store/layout.ts';
import { withFile } from '../store/open-file.ts';
import { isSpare, isWorthACopy, type OpenSession, release, withOpenSession } from './copy.ts';
import { forkedPart } from './forks.ts';
import { noteSound } from './glance.ts';
import { damageNotice, isHarmless, trimNotice } from './notices.ts';
import type { Due, Origin, State } from './state.ts';
import { leadOf } from './twins.ts';
import type { Visit } from './visit.ts';

const dueOf = ({ id, path }: Visit, state: State): Due => ({ ...state.due.get(id), path });

/** Longer than this, and a hook is not made to do it at every prompt. */
const SLOW_MS = 1000;

async function offerCopy({ id, path, entry }: Visit, { session, remedy, writeCopy }: OpenSession, state: State) {
  const copy = await writeCopy();
  const notice = damageNotice(id, session, remedy, entry?.isOld ?? false, copy.path);
  state.due.update(id, { path, copy, notice: performance.now() > SLOW_MS ? notice : undefined });
  return notice;
}

/** The client has just read the file. */
export async function checkLoaded(visit: Visit, state: State, isUnsure: boolean): Promise<string | undefined> {
  const { id, path, entry } = visit;
  const { loading: earlier, ...due } = dueOf(visit, state);
  // Loading a damaged session again does not cure what was said in it meanwhile.
  const stands = earlier && (await withFile(path, (file) => beginsAs(file, earlier)));
  return withOpenSession({ ...due, loading: stands ? earlier : undefined }, state, async (open) => {
    const { file, session, remedy } = open;
    const isOffered = isUnsure || isWorthACopy(remedy);
    if (!isOffered && !remedy.left.length) return void noteSound(file, session, state);
    if (!isOffered) return damageNotice(id, session, remedy, entry?.isOld ?? false);
    if (!stands) state.due.update(id, { path, loading: { ...checksumOf(file.whole), isUnsure } });
    return offerCopy(visit, open, state);
  });
}

/** The session has a copy on offer, or ends on an API error. */
export async function checkOpen(visit: Visit, state: State): Promise<string | undefined> {
  const { id, path, moment } = visit;
  const due = dueOf(visit, state);
  if (due.notice && due.copy && isSpare(due.copy, state)) return moment === 'prompt' ? due.notice : undefined;
  return withOpenSession(due, state, async (open) => {
    const isWorth = isWorthACopy(open.remedy);
    // The line was given, and has to lead to all that is said, even where the trouble has passed.
    if (!isWorth && !due.copy) return undefined;
    if (!due.loading) state.due.update(id, { path, loading: checksumOf(open.file.whole) });
    const notice = await offerCopy(visit, open, state);
    return isWorth && !isHarmless(open.remedy) && moment === 'prompt' ? notice : undefined;
  });
}

/** Offers a copy of the file that has more, followed by whatever is said here. */
function offerBase(visit: Visit, due: Due, state: State): Promise<string | undefined> {
  return withOpenSession(due, state, async (open) => {
    if (!open.remedy.isNeeded) return undefined;
    state.due.update(visit.id, { path: visit.path, loading: due.loading });
    return offerCopy(visit, open, state);
  });
}

export async function pointToTwin(visit: Visit, twin: string, state: State): Promise<string | undefined> {
  if (!(await leadOf(twin, visit.path, state))) return undefined;
  const base = { kind: 'twin', path: twin, loading: state.due.get(stemOf(twin))?.loading } as const;
  const loading = { ...(await withFile(visit.path, (file) => checksumOf(file.whole))), base };
  return offerBase(visit, { ...dueOf(visit, state), loading }, state);
}

export async function checkFork(visit: Visit, origin: Origin, state: State): Promise<string | undefined> {
  const { id, path } = visit;
  const loading = await forkedPart(path, origin, state);
  // A client may write a fork's lines only with its first reply.
  if (loading || visit.moment === 'reply')
    state.due.update(id, { path, origin: undefined, ...(loading && { copy: origin.copy }) });
  if (!loading && visit.moment === 'reply') release(origin.copy, path, state);
  if (!loading) return undefined;
  const parent = stemOf(origin.path ?? '');
  if (origin.path && state.due.get(parent)) state.due.update(parent, { path: origin.path, copy: undefined });
  return offerBase(visit, { path, loading, copy: origin.copy }, state);
}

/** The API has counted so many `tokens` that the window may be near. A session is told once. */
export function checkRoom({ id, path, window }: Visit, tokens: number, state: State): Promise<string | undefined> {
  return withSession(path, false, state, async ({ session }) => {
    const outlook = trimOutlook(session, window);
    const size = window ?? windowOf(session).least;
    const nextLook = Math.max(size * NEAR_SHARE, tokens + size / 20);
    state.known.update(id, { path, roomyUpTo: outlook ? Number.MAX_SAFE_INTEGER : nextLook });
    return outlook && trimNotice(id, outlook);
  });
}
