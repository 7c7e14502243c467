import fs from 'node:fs';
import path from 'node:path';
import type { TrimResult } from '../api.ts';
import { hasLostTrimmedFiles } from '../checks/metadata/trimmed-files.ts';
import { checkSteps, structuralSteps } from '../checks/plan.ts';
import { FILLED_SHARE, parseBudget, tokensFor } from '../edits/trim/budget.ts';
import { trimBoundaryOf } from '../edits/trim/earlier-trim.ts';
import { dialogueBudget } from '../edits/trim/outlook.ts';
import { Shelf } from '../edits/trim/shelf.ts';
import { trimEdit } from '../edits/trim/trim.ts';
import { examine, revise } from '../engine/revise.ts';
import { contextOf } from '../session/context/breakdown.ts';
import { tokensOf } from '../session/context/size.ts';
import { reachBack } from '../session/file/load.ts';
import type { Session } from '../session/resume/session.ts';
import { shortId } from '../session/text/words.ts';
import { ifExists } from '../store/failure.ts';
import { companionDir } from '../store/layout.ts';
import { deliver, type WriteOptions } from './deliver.ts';
import { type Loaded, withSession } from './input.ts';

export interface TrimOptions extends WriteOptions {
  /** Tokens, as in `60000` and `'60k'`, or a share, as in `'25%'`. */
  maxTokens?: number | string | undefined;
}

function shelfFor(file: string, { leaf }: Session): Shelf {
  const folder = path.resolve(companionDir(file));
  const name = `transcript-${shortId(leaf?.line.uuid ?? '').replace(/\W/g, '_')}.md`;
  const readStored = (stored: string) => {
    const place = path.join(folder, 'tool-results', stored);
    return ifExists(() => fs.lstatSync(place))?.isFile() ? fs.readFileSync(place, 'utf8') : undefined;
  };
  return new Shelf(path.join(folder, name), { readStored });
}

/** The trim of a session that is `examined` already, and will lie at `file`. Nothing is written. */
export async function trimming(
  { session, subject }: Loaded,
  examined: Session,
  file: string,
  tokens: number,
  isForced = false,
) {
  // Its Markdown parser would slow the start of every command that writes.
  const { sideFilesOf } = await import('./trim-files.ts');
  const shelf = shelfFor(file, examined);
  // The originals of an earlier trim's copies lie before its boundary.
  const start = trimBoundaryOf(examined) ? reachBack(session) : session;
  const revised = await revise(start, checkSteps({}), [trimEdit({ budget: { tokens }, shelf, isForced })]);
  return { start, revised, shelf, sideFiles: sideFilesOf(revised.session, shelf, subject.title ?? 'Session') };
}

/** Makes a session fit a budget. One that fits already is left as it is, faults and all. */
export async function trim(file: string, options: TrimOptions = {}): Promise<TrimResult> {
  const budget = parseBudget(options.maxTokens);
  return withSession(file, false, options, async (loaded) => {
    const { session } = await examine(loaded.session, structuralSteps());
    const [maxTokens, before] = [tokensFor(budget, session), contextOf(loaded.session)];
    const tokens = tokensOf(session, session.sent);
    const hasLostFiles = hasLostTrimmedFiles(session, loaded.filing);
    if (tokens <= maxTokens && !hasLostFiles) {
      const { found } = await examine(loaded.session, checkSteps({}));
      const untouched = { session: loaded.session, repaired: [], remaining: found };
      const result = await deliver('trim', options, (delivery) => delivery.revision(loaded, untouched));
      return { ...result, maxTokens, context: { before, after: before }, couldFree: dialogueBudget(session) };
    }

    const { start, revised, sideFiles, shelf } = await trimming(
      loaded,
      session,
      file,
      tokens <= maxTokens ? Math.min(maxTokens, Math.ceil(tokens / FILLED_SHARE)) : maxTokens,
      hasLostFiles,
    );
    const result = await deliver('trim', options, (delivery) =>
      delivery.revision({ ...loaded, session: start }, revised, sideFiles),
    );
    const trimmed = { ...result, maxTokens, context: { before, after: contextOf(revised.session) } };
    if (!result.written) return trimmed;
    const remarks = [...(result.remarks ?? []), `The full transcript is in ${shelf.transcriptPath}`];
    return { ...trimmed, transcript: shelf.transcriptPath, remarks };
  });
}
