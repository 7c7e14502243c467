import type { Context, Diagnosis } from '../api.ts';
import { checkSteps } from '../checks/plan.ts';
import { otherBranches } from '../engine/branches.ts';
import { examine } from '../engine/revise.ts';
import { contextOf } from '../session/context/breakdown.ts';
import type { Session } from '../session/resume/session.ts';
import { subagentFinder } from '../store/find.ts';
import { diagnose, diagnosisOf } from './diagnose.ts';
import { failedOn } from './failed.ts';
import { type InputOptions, withSession } from './input.ts';

/** The live chain, with places along it from 0 to 1. */
export interface Shape {
  compactions: number;
  /** More of the file lies before what was read. */
  hasUnreadHistory: boolean;
  /** Where the part that a resume sends today begins. */
  sentFrom: number;
  breaks: number[];
  forks: number[];
}

export interface Inspection extends Diagnosis {
  shape: Shape;
  subagents: Diagnosis[];
  context: Context;
}

function shapeOf(session: Session, revised: Session): Shape {
  const { path } = revised;
  const placeOf = (at: number) => at / Math.max(1, path.length - 1);
  const places = new Map(path.map((node, at) => [node, placeOf(at)]));
  const sentToday = new Set(session.resumed.map((line) => line.original));
  return {
    compactions: revised.lines.filter((line) => line.isBoundary).length,
    hasUnreadHistory: Boolean(session.skipped),
    sentFrom:
      session.resumedMessages < revised.resumedMessages
        ? placeOf(path.findLastIndex(({ line }) => !sentToday.has(line.original)) + 1)
        : 0,
    breaks: path.flatMap(({ line }, at) => (line.parent !== line.original.parent ? placeOf(at) : [])),
    forks: otherBranches(revised).map(({ side: { fork } }) => (fork && places.get(fork)) ?? 0),
  };
}

const inspectFile = (file: string, options: InputOptions): Promise<Omit<Inspection, 'subagents'>> =>
  withSession(file, false, options, async (loaded) => {
    const examined = await examine(loaded.session, checkSteps({}, loaded.filing));
    return {
      ...diagnosisOf(loaded, examined),
      shape: shapeOf(loaded.session, examined.session),
      context: contextOf(loaded.session),
    };
  });

/** A diagnosis of a session and its subagents, with what the interactive doctor draws. */
export async function inspect(file: string, options: InputOptions): Promise<Inspection> {
  const subagents: Diagnosis[] = [];
  for (const each of subagentFinder().all(file))
    subagents.push(await diagnose(each, options).catch((error) => failedOn(each, error)));
  return { ...(await inspectFile(file, options)), subagents };
}
