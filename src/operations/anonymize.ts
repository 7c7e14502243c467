import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Anonymized, FindingPlace } from '../api.ts';
import { checkSteps } from '../checks/plan.ts';
import { anonymized } from '../edits/anonymize/anonymize.ts';
import { examine } from '../engine/revise.ts';
import type { Filing } from '../session/file/filing.ts';
import { bufferSource } from '../session/file/source.ts';
import { Refusal } from '../session/refusal.ts';
import type { Session } from '../session/resume/session.ts';
import { writeCopy } from '../store/atomic.ts';
import { statsOf } from '../store/open-file.ts';
import { toFindings } from './findings.ts';
import { type Input, type InputOptions, type Loaded, withSession } from './input.ts';

export interface AnonymizeOptions extends InputOptions {
  /** With none, the copy is returned as bytes. */
  out?: string | undefined;
}

/** Without their messages, which can quote the user. */
async function findingsOf(session: Session, filing?: Filing): Promise<FindingPlace[]> {
  const { found, session: examined } = await examine(session, checkSteps({}, filing));
  return toFindings(found, examined).map(({ check, severity, line, fixable }) => ({ check, severity, line, fixable }));
}

/** The findings of `all` that `some` lacks. Each of `some` stands for one. */
function without(all: readonly FindingPlace[], some: readonly FindingPlace[]): FindingPlace[] {
  const left = new Map<string, number>();
  const step = (finding: FindingPlace, by: number) => {
    const key = JSON.stringify(finding);
    return left.set(key, (left.get(key) ?? 0) + by).get(key) ?? 0;
  };
  for (const finding of some) step(finding, 1);
  return all.filter((finding) => step(finding, -1) < 0);
}

function assertWritable(out: string, { file }: Loaded): void {
  const there = statsOf(out);
  if (there?.isDirectory() || /[\\/]$/.test(out))
    throw new Refusal(`${out} is a folder; --out takes the name of a new file`);
  if (there && there.ino === file?.stats.ino && there.dev === file.stats.dev)
    throw new Refusal(`${out} is the session itself; --out takes the name of a new file`);
  if (there && (there.size || !there.isFile())) throw new Refusal(`${out} already exists; cdce will not overwrite it`);
  if (!statsOf(path.dirname(out))?.isDirectory()) throw new Refusal(`the folder ${path.dirname(out)} does not exist`);
}

/** Writes a copy with the session's faults and none of its content, and compares the findings of the two. */
export async function anonymize(
  [input, ...subagents]: readonly [Input, ...string[]],
  { out, ...options }: AnonymizeOptions = {},
): Promise<Anonymized> {
  const { original, ofLocation, copy } = await withSession(input, false, options, async (loaded) => {
    const { session, file, filing } = loaded;
    if (session.isEmpty) throw new Refusal('the file is empty');
    if (out !== undefined) assertWritable(out, loaded);
    const original = await findingsOf(session);
    const ofLocation = filing ? without(await findingsOf(session, filing), original) : [];
    const source = file ?? bufferSource(input as Uint8Array);
    const chunks = anonymized({ source, start: 0, end: source.size }, randomBytes(32));
    if (out !== undefined) await writeCopy(out, chunks, true);
    return { original, ofLocation, copy: out ?? (await buffer(chunks)) };
  });
  const { findings, bytes } = await withSession(copy, false, options, async ({ session, subject }) => ({
    findings: await findingsOf(session),
    bytes: subject.bytes,
  }));
  const [lost, gained] = [without(original, findings), without(findings, original)];
  return {
    ...(typeof copy === 'string' ? { written: copy } : { output: copy }),
    bytes,
    findings,
    isFaithful: !lost.length && !gained.length,
    lost,
    gained,
    leftOut: { subagents: subagents.length, findings: ofLocation },
  };
}
