import type { Problem, Repair } from '../engine/step.ts';
import { type RecordedError, standingErrors } from '../session/api-error/api-error.ts';
import { untriedMedia } from '../session/api-error/media.ts';
import type { Block } from '../session/record/block.ts';
import type { Session } from '../session/resume/session.ts';
import type { Check } from './check.ts';

/** Refusals that name no cause, or none that can be measured, with the images and PDFs right after which they began. */
export function unexplained(session: Session): { errors: RecordedError[]; suspects: Block[] } {
  const errors = standingErrors(session, 'unstated', 'request-size');
  return { errors, suspects: errors[0] ? untriedMedia(session, errors[0].line) : [] };
}

/** The repair, and the removal of the error records that it answers. Left in place, they would accuse what is sound. */
export const answering = (errors: readonly RecordedError[], repair: Repair): Repair => ({
  action: repair.action,
  apply(draft) {
    for (const { line } of errors) draft.remove(line);
    return repair.apply(draft);
  },
});

/** A fault that the API refuses explains such a refusal better than sound media does. */
export async function answeringUnexplained(
  session: Session,
  found: ReturnType<Check['find']>,
): Promise<Iterable<Problem>> {
  const problems = await found;
  const { errors, suspects } = unexplained(session);
  if (!suspects.length) return problems;
  return Array.from(problems, (problem) =>
    problem.repair && problem.severity === 'error'
      ? { ...problem, repair: answering(errors, problem.repair) }
      : problem,
  );
}
