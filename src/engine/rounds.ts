import type { Session } from '../session/resume/session.ts';
import { count } from '../session/text/words.ts';
import type { Progress } from './progress.ts';
import type { Found, Problem, Step } from './step.ts';

/** One repair can uncover another, but never many times over. */
const MOST_ROUNDS = 12;
/** Each try at telling the safe repairs of a batch from the others costs a pass over the session. */
const MOST_TRIES = 24;
/** After this many fresh starts, a step that does not settle loses all its repairs. */
const MOST_STARTS = 3;

export interface Settled {
  progress: Progress;
  /** What the steps still find. */
  remaining: Found[];
}

function named(step: Step, problems: Iterable<Problem>): Found[] {
  const found: Found[] = [];
  for (const problem of problems) found.push({ ...problem, id: step.id });
  return found;
}

/** Few steps have to wait, and a promise for each would cost more than most steps do. */
export function foundBy(step: Step, session: Session): Found[] | Promise<Found[]> {
  const problems = step.find(session);
  return problems instanceof Promise ? problems.then((all) => named(step, all)) : named(step, problems);
}

const withhold = (problem: Found, reason: string): Found => ({ ...problem, repair: undefined, withheld: reason });

type Apply = (progress: Progress, due: Found[]) => Promise<Settled>;

const applyAll: Apply = async (progress, due) => ({ progress: await progress.apply(due), remaining: [] });

/** Applies those of the repairs that lose nothing, found by halving. */
const applySafe: Apply = async (progress, due) => {
  let [best, accepted]: [Progress, Found[]] = [progress, []];
  const remaining: Found[] = [];
  const batches = [due];
  for (let tries = 1, batch = batches.pop(); batch; tries++, batch = batches.pop()) {
    const next = tries > MOST_TRIES ? undefined : await progress.apply([...accepted, ...batch]);
    if (next && !next.unmeant.size) [best, accepted] = [next, [...accepted, ...batch]];
    else if (next && batch.length > 1) batches.push(batch.slice(batch.length >> 1), batch.slice(0, batch.length >> 1));
    else {
      const cost = next ? count(next.unmeant.size, 'message') : 'messages';
      for (const problem of batch) remaining.push(withhold(problem, `its repair would lose ${cost}`));
    }
  }
  return { progress: best.verify() ?? progress, remaining };
};

/** Runs the steps in order, again and again, until they repair nothing more. A repair that never settles is left out. */
async function converge(start: Progress, steps: readonly Step[], apply: Apply): Promise<Settled> {
  const restless = new Set<string>();
  const keyOf = ({ id, line }: Found) => `${id} ${line?.number}`;
  for (let starts = 1; ; starts++) {
    let progress = start;
    let atStart = start;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      atStart = progress;
      const remaining: Found[][] = [];
      for (const step of steps) {
        const pending = foundBy(step, progress.session);
        const [due, left]: [Found[], Found[]] = [[], []];
        for (const problem of Array.isArray(pending) ? pending : await pending) {
          if (!problem.repair || (problem.severity === 'note' && !step.isRequested)) left.push(problem);
          else if (!restless.has(step.id) && !restless.has(keyOf(problem))) due.push(problem);
          else left.push(withhold(problem, 'its repair does not settle'));
        }
        remaining.push(left);
        if (!due.length) continue;
        const applied = await apply(progress, due);
        measureGain(step, due, progress.session, applied.progress.session);
        progress = applied.progress;
        remaining.push(applied.remaining);
      }
      if (progress === atStart) return { progress, remaining: remaining.flat() };
    }
    for (const problem of progress.repaired.slice(atStart.repaired.length))
      restless.add(starts < MOST_STARTS ? keyOf(problem) : problem.id);
  }
}

/** What a structural fault costs is what its repair wins back. */
function measureGain(step: Step, due: Found[], before: Session, after: Session) {
  const worst = step.isStructural ? due.findLast((problem) => problem.severity === 'error') : undefined;
  if (worst) worst.forgets ??= Math.max(0, after.resumedMessages - before.resumedMessages);
}

/** Runs the steps, and verifies each batch of repairs by itself. */
export const settleStepwise = (start: Progress, steps: readonly Step[]) => converge(start, steps, applySafe);

/**
 * Runs the steps, and verifies their repairs as one change: a line that is salvaged may be cut off until it is
 * linked. Undefined where the change as a whole loses a message.
 */
export async function settleAtOnce(start: Progress, steps: readonly Step[]): Promise<Settled | undefined> {
  const { progress, remaining } = await converge(start, steps, applyAll);
  const verified = progress.verify();
  return verified && { progress: verified, remaining };
}
