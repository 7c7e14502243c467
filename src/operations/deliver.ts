import type { RepairResult } from '../api.ts';
import type { Revision } from '../engine/rounds.ts';
import { serialize, toBuffer } from '../session/file/serialize.ts';
import { type Line, sumBytes } from '../session/record/line.ts';
import { sumTokens } from '../session/resume/sent.ts';
import type { Session } from '../session/resume/session.ts';
import { count } from '../session/text/words.ts';
import { defaultConfigDir, realPath } from '../store/layout.ts';
import { replaceSession, writeNew } from '../store/write.ts';
import { toChanges, toFindings, verdictOf } from './findings.ts';
import type { InputOptions, Loaded } from './input.ts';

export interface WriteOptions extends InputOptions {
  dryRun?: boolean | undefined;
  /** Write the result here, and leave the input alone. */
  out?: string | undefined;
}

const measure = (session: Session) => ({ messages: session.resumedMessages, tokens: sumTokens(session.resumed) });

/** Line numbers in the file as it is after the write. */
function renumbering(session: Session) {
  let places: Map<Line, number> | undefined;
  return (line: Line) => {
    places ??= new Map(session.lines.map((other, at) => [other.original, at + 1]));
    return session.numberOf(line) - line.number + (places.get(line.original) ?? line.number);
  };
}

/** Puts the engine's result where it was asked for, and reports on it. */
export async function deliver(
  { session, subject, file }: Loaded,
  revised: Revision,
  command: string,
  options: WriteOptions,
): Promise<RepairResult> {
  const isChanged = revised.repaired.length > 0;
  const findings = toFindings(
    revised.remaining,
    revised.session,
    isChanged && !options.dryRun ? renumbering(revised.session) : undefined,
  );
  const result: RepairResult = {
    ...subject,
    verdict: verdictOf(findings),
    findings,
    changes: toChanges(revised),
    before: measure(session),
    after: measure(revised.session),
    freedBytes: isChanged ? sumBytes(session.lines) - sumBytes(revised.session.lines) : 0,
  };
  if (!file) result.output = toBuffer(revised.session);
  if (options.dryRun) return result;

  if (options.out && !(file && realPath(options.out) === realPath(file.path))) {
    await writeNew(options.out, serialize(revised.session));
    return { ...result, written: options.out };
  }
  if (!file || !isChanged) return result;
  const backup = await replaceSession(
    file,
    serialize(revised.session),
    command,
    options.configDir ?? defaultConfigDir(),
  );
  const links = file.stats.nlink - 1;
  return {
    ...result,
    written: file.path,
    backup,
    ...(links > 0 && { remarks: [`The file had ${count(links, 'other hard link')}, where the old content stays.`] }),
  };
}
