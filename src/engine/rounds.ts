import type { Session } from '../session/resume/session.ts';
import { laterThinking } from './aftermath.ts';
import { commit, engineFault } from './commit.ts';
import { Draft } from './draft.ts';
import type { Edit, Found, Problem, Step } from './step.ts';
import { shrunkUsage } from './usage.ts';

/** One repair can uncover another, but never many times over. */
const MOST_ROUNDS = 8;

export interface Revision {
  session: Session;
  /** In the order of repair. */
  repaired: Found[];
  /** What the steps still find in the result. */
  remaining: Found[];
}

const foundBy = async (step: Step, session: Session): Promise<Found[]> =>
  Array.from(await step.find(session), (problem) => ({ ...problem, id: step.id }));

async function repairAll(session: Session, step: Step, problems: Problem[]): Promise<Session> {
  const draft = new Draft(session);
  for (const { repair } of problems) await repair?.apply(draft);
  const next = commit(draft, step.id);
  const worst = problems.findLast((problem) => problem.severity === 'error');
  if (step.isStructural && worst) worst.forgets ??= Math.max(0, next.resumedMessages - session.resumedMessages);
  return next;
}

/** Runs the steps in order, again and again, until they find nothing more to repair. */
async function converge(start: Session, steps: readonly Step[]): Promise<Revision> {
  let session = start;
  const repaired: Found[] = [];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const atStart = session;
    const remaining: Found[] = [];
    for (const step of steps) {
      const due: Found[] = [];
      for (const problem of await foundBy(step, session)) {
        const isDue = problem.repair && (problem.severity !== 'note' || step.isRequested);
        (isDue ? due : remaining).push(problem);
      }
      if (due.length) session = await repairAll(session, step, due);
      for (const problem of due) repaired.push(problem);
    }
    if (session === atStart) return { session, repaired, remaining };
  }
  throw engineFault(`the repair "${repaired.at(-1)?.id}" does not settle`);
}

export interface Examined {
  /** With its structure mended in memory. */
  session: Session;
  found: Found[];
}

/** Everything wrong with a session. Structure is mended first, so that a cut chain hides no other fault. */
export async function examine(start: Session, steps: readonly Step[]): Promise<Examined> {
  const { session, repaired, remaining } = await converge(
    start,
    steps.filter((step) => step.isStructural),
  );
  const found = [repaired, remaining];
  for (const step of steps) if (!step.isStructural) found.push(await foundBy(step, session));
  return { session, found: found.flat() };
}

/** Repairs a session, then deals with what the repairs themselves would break. */
export async function revise(before: Session, steps: readonly Step[], edits: readonly Edit[] = []): Promise<Revision> {
  const structure = await converge(
    before,
    steps.filter((step) => step.isStructural),
  );
  let edited = structure.session;
  const asked: Found[] = [];
  for (const edit of edits) {
    const problems = Array.from(
      edit.plan(edited),
      (repair): Found => ({ ...repair, id: edit.id, severity: 'note', repair }),
    );
    if (problems.length) edited = await repairAll(edited, { id: edit.id, find: () => [] }, problems);
    asked.push(...problems);
  }
  const content = await converge(
    edited,
    steps.filter((step) => !step.isStructural),
  );
  const repaired = [...structure.repaired, ...asked, ...content.repaired];
  if (!repaired.length) return { session: before, repaired, remaining: [...structure.remaining, ...content.remaining] };

  let { session } = content;
  for (const step of [laterThinking(before), shrunkUsage(structure.session)]) {
    const problems = await foundBy(step, session);
    if (problems.length) session = await repairAll(session, step, problems);
    repaired.push(...problems);
  }
  const checked = await converge(session, steps);
  return { ...checked, repaired: [...repaired, ...checked.repaired] };
}
