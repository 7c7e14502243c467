import type { Finding } from '../api.ts';
import { checkSteps } from '../checks/plan.ts';
import { carryOver } from '../engine/graft.ts';
import { type Revision, revise } from '../engine/revise.ts';
import type { Step } from '../engine/step.ts';
import { scanLines } from '../session/file/scan.ts';
import { toBuffer } from '../session/file/serialize.ts';
import { bufferSource } from '../session/file/source.ts';
import { Session } from '../session/resume/session.ts';
import { beginsAs, type Checksum } from '../store/checksum.ts';
import type { NamedFile } from '../store/inside.ts';
import type { OpenFile } from '../store/open-file.ts';
import { toFindings } from './findings.ts';
import type { Loaded } from './input.ts';
import { mediaSaver } from './saved-media.ts';

/** The file's bytes when a client loaded it. */
export interface Loading extends Checksum {
  /** The file had just been replaced, so the client may have read the one before. */
  isUnsure?: boolean;
}

/** What `fix` would make of a session that a client has gone on with. */
export interface Remedy {
  session: Session;
  sideFiles: NamedFile[];
  /** False where the file has no error that a repair cures. */
  isNeeded: boolean;
  /** The errors that it repairs, and those that it leaves. */
  cured: Finding[];
  left: Finding[];
}

const conversationOf = ({ sent }: Session) => sent.flatMap((line) => (line.isCounted ? line.uuid : [])).join();

const errorsIn = (found: Revision['remaining'], session: Session) =>
  toFindings(found, session).filter(({ severity }) => severity === 'error');

/**
 * A prompt typed into a damaged session hangs from the wrong end, where it reads as a rewind. So the part that was
 * loaded is repaired by itself, and the rest is carried over to its true end.
 */
async function reviseAsLoaded(file: OpenFile, { size, isUnsure }: Loading, steps: Step[]): Promise<Revision> {
  const [damaged, appended] = [
    { ...file.whole, end: size },
    { ...file.whole, start: size },
  ];
  const first = await revise(new Session(scanLines(damaged)), steps);
  const source = bufferSource(toBuffer(first.session));
  const second = await revise(
    await carryOver({ source, start: 0, end: source.size }, damaged, appended, isUnsure),
    steps,
  );
  return { ...second, repaired: [...first.repaired, ...second.repaired] };
}

/** `out` is where it will be written, if not in place. */
export async function remedyFor(loaded: Loaded, loading?: Loading, out?: string): Promise<Remedy> {
  const { file, session, filing } = loaded;
  const saver = mediaSaver(loaded, out);
  const steps = checkSteps({}, filing, saver.save);
  const plain = await revise(session, steps);
  const hasGoneOn = file && loading && file.size > loading.size && beginsAs(file, loading);
  const revised = hasGoneOn ? await reviseAsLoaded(file, loading, steps) : plain;
  const isNeeded =
    plain.repaired.some(({ severity }) => severity === 'error') ||
    conversationOf(revised.session) !== conversationOf(plain.session);
  const { session: result, repaired, remaining } = isNeeded ? revised : { ...plain, session, repaired: [] };
  return {
    session: result,
    sideFiles: isNeeded ? [...saver.files.values()] : [],
    isNeeded,
    cured: errorsIn(repaired, result),
    left: errorsIn(remaining, result),
  };
}
