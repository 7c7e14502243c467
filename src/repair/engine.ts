import type { Line } from '../session/line.ts';
import { Refusal } from '../session/refusal.ts';
import type { Session } from '../session/session.ts';
import { count } from '../session/words.ts';
import { laterThinking, shrunkUsage } from './aftermath.ts';
import { type Applied, applyDraft } from './apply.ts';
import { Draft } from './draft.ts';
import type { Found, Problem, Step } from './step.ts';

/** One repair can uncover another, but never many times over. */
const MOST_ROUNDS = 8;

export interface Mended {
  session: Session;
  /** In the order of repair. */
  repaired: Found[];
  /** What the steps still find in the result. */
  remaining: Found[];
}

/** The lines that were sent, that no repair removed, and that are no longer sent. */
function lostBy(before: Session, { session, removed }: Applied): Line[] {
  const sent = new Set(session.sent.map((line) => line.original));
  return before.sent.filter((line) => line.isSpoken && !sent.has(line.original) && !removed.has(line.original));
}

/** Applies a draft, and makes sure that it took nothing from the conversation that it did not mean to. */
function commit(draft: Draft, id: string): Session {
  const before = draft.session;
  const applied = applyDraft(draft);
  if (draft.mayChangeBranch || !lostBy(before, applied).length) return applied.session;

  // With the leaf removed, the last line of the file can belong to another branch.
  const { session, removed } = applied;
  const leaf = before.path.findLast(({ line }) => !removed.has(line.original));
  const survivor = leaf && session.nodeOf(leaf.line);
  const steering = new Draft(session);
  if (survivor) steering.makeLive(survivor);
  const steered = applyDraft(steering).session;
  const lost = lostBy(before, { session: steered, removed });
  if (lost.length)
    throw new Refusal(
      `the repair "${id}" would lose ${count(lost.length, 'message')}, so nothing was written. This is a bug in cdce; please report it with \`cdce doctor --json --redact\``,
    );
  return steered;
}

async function repairAll(session: Session, step: Step, problems: Problem[]): Promise<Session> {
  const draft = new Draft(session);
  for (const { repair } of problems) await repair?.apply(draft);
  const next = commit(draft, step.id);
  const worst = problems.findLast((problem) => problem.severity === 'error');
  if (step.isStructural && worst) worst.forgets ??= Math.max(0, next.resumedMessages - session.resumedMessages);
  return next;
}

/** Runs the steps in order, again and again, until they find nothing more to repair. */
async function converge(start: Session, steps: readonly Step[]): Promise<Mended> {
  let session = start;
  const repaired: Found[] = [];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const atStart = session;
    const remaining: Found[] = [];
    for (const step of steps) {
      const due: Found[] = [];
      for (const problem of step.find(session)) {
        const isDue = problem.repair && (problem.severity !== 'note' || step.isRequested);
        (isDue ? due : remaining).push({ ...problem, id: step.id });
      }
      if (due.length) session = await repairAll(session, step, due);
      for (const problem of due) repaired.push(problem);
    }
    if (session === atStart) return { session, repaired, remaining };
  }
  throw new Refusal(
    `the repair "${repaired.at(-1)?.id}" does not settle, so nothing was written. This is a bug in cdce; please report it with \`cdce doctor --json --redact\``,
  );
}

/** Everything wrong with a session. Structure is mended in memory first, so that a cut chain hides no other fault. */
export async function examine(session: Session, steps: readonly Step[]): Promise<Mended> {
  const mended = await converge(
    session,
    steps.filter((step) => step.isStructural),
  );
  for (const step of steps) {
    if (!step.isStructural)
      for (const problem of step.find(mended.session)) mended.remaining.push({ ...problem, id: step.id });
  }
  return mended;
}

/** Repairs a session, then deals with what the repairs themselves would break. */
export async function mend(before: Session, steps: readonly Step[]): Promise<Mended> {
  const structure = await converge(
    before,
    steps.filter((step) => step.isStructural),
  );
  const content = await converge(
    structure.session,
    steps.filter((step) => !step.isStructural),
  );
  const repaired = [...structure.repaired, ...content.repaired];
  if (!repaired.length) return { session: before, repaired, remaining: [...structure.remaining, ...content.remaining] };

  let { session } = content;
  for (const step of [laterThinking(before), shrunkUsage(structure.session)]) {
    const problems = [...step.find(session)].map((problem) => ({ ...problem, id: step.id }));
    if (problems.length) session = await repairAll(session, step, problems);
    repaired.push(...problems);
  }
  const checked = await converge(session, steps);
  return { ...checked, repaired: [...repaired, ...checked.repaired] };
}
