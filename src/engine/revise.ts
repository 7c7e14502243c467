import { Refusal } from '../session/refusal.ts';
import type { Session } from '../session/resume/session.ts';
import { Progress } from './progress.ts';
import { foundBy, type Settled, settleAtOnce, settleStepwise } from './rounds.ts';
import type { Edit, Found, Step } from './step.ts';
import { laterThinking } from './thinking.ts';
import { shrunkUsage } from './usage.ts';

export interface Revision {
  session: Session;
  /** In the order of repair. */
  repaired: Found[];
  /** What the steps still find in the result. */
  remaining: Found[];
}

export interface Examined {
  /** With its structure repaired in memory. */
  session: Session;
  found: Found[];
}

const wouldLose = (id: string) =>
  new Refusal(
    `${id} would lose messages of this session, so nothing was written. Run \`cdce fix\` first; if that does not help, please report it with \`cdce doctor --json --redact\``,
  );

const structural = (steps: readonly Step[]) => steps.filter((step) => step.isStructural);

async function repairStructure(session: Session, steps: readonly Step[]): Promise<Settled> {
  const start = Progress.from(session);
  return (await settleAtOnce(start, structural(steps))) ?? settleStepwise(start, structural(steps));
}

/** Everything wrong with a session. Structure is repaired first, so that a cut chain hides no other fault. */
export async function examine(start: Session, steps: readonly Step[]): Promise<Examined> {
  const { progress, remaining } = await repairStructure(start, steps);
  const found = [progress.repaired, remaining];
  for (const step of steps.filter(({ isStructural }) => !isStructural)) {
    const pending = foundBy(step, progress.session);
    found.push(Array.isArray(pending) ? pending : await pending);
  }
  return { session: progress.session, found: found.flat() };
}

/** An edit can make other lines live, so it is verified together with the repairs that those need. */
async function applyEdit(settled: Settled, edit: Edit, steps: readonly Step[]): Promise<Settled> {
  const parts = Array.from(
    edit.plan(settled.progress.session),
    ({ action, apply, ...facts }): Found => ({ id: edit.id, severity: 'note', ...facts, repair: { action, apply } }),
  );
  if (!parts.length) return settled;
  const edited = await settleAtOnce(await settled.progress.apply(parts), structural(steps));
  if (!edited) throw wouldLose(edit.id);
  return edited;
}

/** Deals with what the changes so far would break. None of it can be left out. */
async function applyAftermath(start: Progress, steps: readonly Step[]): Promise<Progress> {
  let progress = start;
  for (const step of steps) {
    const problems = await foundBy(step, progress.session);
    const next = problems.length ? (await progress.apply(problems)).verify() : progress;
    if (!next) throw wouldLose(step.id);
    progress = next;
  }
  return progress;
}

/** Repairs the structure, makes the edits, repairs the content, and then what those changes would break. */
export async function revise(before: Session, steps: readonly Step[], edits: readonly Edit[] = []): Promise<Revision> {
  let settled = await repairStructure(before, steps);
  const linked = settled.progress.session;
  for (const edit of edits) settled = await applyEdit(settled, edit, steps);
  const edited = settled.progress.session;
  const content = await settleStepwise(
    settled.progress,
    steps.filter((step) => !step.isStructural),
  );
  settled = { progress: content.progress, remaining: [...settled.remaining, ...content.remaining] };

  // The aftermath is a change too, so the checks look again; what they then repair has an aftermath of its own.
  if (settled.progress.session !== before) {
    const cleared = await applyAftermath(settled.progress, [laterThinking(before, edited), shrunkUsage(linked)]);
    settled = await settleStepwise(cleared, steps);
    if (settled.progress !== cleared)
      settled.progress = await applyAftermath(settled.progress, [laterThinking(before, edited)]);
  }
  const { session, repaired } = settled.progress;
  return { session, repaired: [...repaired], remaining: settled.remaining };
}
