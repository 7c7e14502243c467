import type { Finding } from '../api.ts';
import { checkSteps } from '../checks/plan.ts';
import { dropSuspectsEdit } from '../edits/drop-media.ts';
import { dropNoticesEdit } from '../edits/drop-notices.ts';
import { tokensFor } from '../edits/trim/budget.ts';
import { carryOver } from '../engine/graft.ts';
import { type Revision, revise } from '../engine/revise.ts';
import type { Found, Step } from '../engine/step.ts';
import { scanLines } from '../session/file/scan.ts';
import { serialize, toBuffer } from '../session/file/serialize.ts';
import { bufferSource, type Range } from '../session/file/source.ts';
import { Refusal } from '../session/refusal.ts';
import { Session } from '../session/resume/session.ts';
import { beginsAs, type Checksum } from '../store/checksum.ts';
import type { OpenFile } from '../store/open-file.ts';
import type { Delivery } from './deliver.ts';
import { toFindings } from './findings.ts';
import { type Loaded, withSession } from './input.ts';
import { mediaSaver } from './saved-media.ts';
import { trimming } from './trim.ts';

/** The file's bytes when a client loaded it. */
export interface Loading extends Checksum {
  /** The file had just been replaced, so the client may have read the one before. */
  isUnsure?: boolean;
  /** Another file has the whole of what was loaded: the session that this one was forked from, or has fallen behind. */
  base?: { kind: 'parent' | 'twin'; path: string; loading?: Loading | undefined };
}

/** What `fix` would make of a session that a client has gone on with. */
export interface Remedy {
  /** False where the file has no damage that a repair cures. */
  isNeeded: boolean;
  /** The damage that it repairs, and the errors that it leaves. */
  cured: Finding[];
  left: Finding[];
  whole: Session;
  base: Loading['base'];
  /** Returns the backup's path. With `isAskedFor`, the cures that `fix` leaves to the user are applied too. */
  writeTo(
    delivery: Delivery,
    target: string,
    options: { replaces: OpenFile | undefined; isAskedFor?: boolean },
  ): Promise<string | undefined>;
}

export const asksForTrim = ({ next }: Finding) => next?.startsWith('trim ') ?? false;
export const asksToDropMedia = ({ next }: Finding) => next?.includes('--drop-media') ?? false;

const conversationOf = ({ sent }: Session) => sent.flatMap((line) => (line.isCounted ? line.uuid : [])).join();

const isError = ({ severity }: Found) => severity === 'error';

/** Errors, and warnings about the lines and their links. One about a slug or a timestamp is not worth a write. */
const damageIn = ({ repaired }: Revision, steps: Step[]) =>
  repaired.filter(
    (found) =>
      isError(found) ||
      (found.severity === 'warning' && steps.some((step) => step.id === found.id && step.isStructural)),
  );

/** The repair of the part that was loaded. Scaling images can take seconds, so whoever asks again and again keeps it. */
export type Memo = Map<string, { bytes: Buffer; repaired: Found[] }>;

export interface RemedyOptions {
  loading?: Loading | undefined;
  /** Where it will be written, if not in place. */
  out?: string;
  /** With it, the repair is taken to be needed still. */
  memo?: Memo | undefined;
}

async function repairedPart(part: Range, steps: Step[]) {
  const { session, repaired } = await revise(new Session(scanLines(part)), steps);
  return { bytes: toBuffer(session), repaired };
}

const repairedBase = ({ path, loading }: NonNullable<Loading['base']>) =>
  withSession(path, true, {}, async (loaded) => ({
    bytes: toBuffer((await remedyFor(loaded, { loading })).whole),
    repaired: [],
  }));

/**
 * A prompt typed into a damaged session hangs from the wrong end, where it reads as a rewind. So the part that was
 * loaded is repaired by itself, and the rest is carried over to its true end. Undefined where it cannot be.
 */
async function reviseAsLoaded(file: OpenFile, { loading, out, memo }: RemedyOptions, steps: Step[]) {
  if (!loading || (file.size === loading.size && !memo && !loading.base) || !beginsAs(file, loading)) return undefined;
  const damaged = { ...file.whole, end: loading.size };
  const key = `${out} ${loading.crc32}`;
  let first = memo?.get(key);
  if (!first) {
    first = loading.base ? await repairedBase(loading.base) : await repairedPart(damaged, steps);
    memo?.clear();
    memo?.set(key, first);
  }
  const repaired = { source: bufferSource(first.bytes), start: 0, end: first.bytes.length };
  const joined = await carryOver(repaired, damaged, { ...file.whole, start: loading.size }, loading.isUnsure).catch(
    (error) => (error instanceof Refusal ? undefined : Promise.reject(error)),
  );
  const second = joined && (await revise(joined, steps));
  return second && { ...second, repaired: [...first.repaired, ...second.repaired] };
}

export async function remedyFor(loaded: Loaded, options: RemedyOptions = {}): Promise<Remedy> {
  const { file, session, filing } = loaded;
  const saver = mediaSaver(loaded, options.out);
  const steps = checkSteps({}, filing, saver.save);
  const carried = file && (await reviseAsLoaded(file, options, steps));
  // The user may have left the damage behind since, by a rewind or a compaction.
  const plain = (options.memo && carried) || (await revise(session, steps));
  const revised = carried ?? plain;
  const isNeeded =
    damageIn(plain, steps).length > 0 || conversationOf(revised.session) !== conversationOf(plain.session);
  const cured = toFindings(damageIn(revised, steps), revised.session);
  const left = toFindings(revised.remaining.filter(isError), revised.session);

  const writeTo: Remedy['writeTo'] = async (delivery, target, { replaces, isAskedFor }) => {
    const edits = [dropNoticesEdit];
    if (isAskedFor && left.some(asksToDropMedia)) edits.push(dropSuspectsEdit(saver.save));
    const { session: whole } = await revise(revised.session, steps, edits);
    const sideFiles = [...saver.files.values()];
    if (!(isAskedFor && left.some(asksForTrim)))
      return delivery.session(target, serialize(whole), { replaces, sideFiles });
    // A trim may read further back in the file, so it is given the repaired bytes.
    return withSession(toBuffer(whole), false, {}, async (repaired) => {
      const trim = await trimming(repaired, repaired.session, target, tokensFor({}, repaired.session));
      return delivery.session(target, serialize(trim.revised.session), {
        replaces,
        sideFiles: [...sideFiles, ...trim.sideFiles],
      });
    });
  };
  return { isNeeded, cured, left, whole: revised.session, base: options.loading?.base, writeTo };
}
