import type { Step } from '../engine/step.ts';
import type { Filing } from '../session/file/filing.ts';
import type { Line } from '../session/record/line.ts';
import { Refusal } from '../session/refusal.ts';
import type { Session } from '../session/resume/session.ts';
import { type Check, type Context, PHASES } from './check.ts';
import { CHECKS } from './registry.ts';
import { normalizeError, topicsOf } from './topics.ts';

export interface CheckOptions {
  /** Apply the five invariants in full, to every record. */
  strict?: boolean | undefined;
  /** Run only these checks. A repair also acts on their notes. */
  only?: readonly string[] | undefined;
  ignore?: readonly string[] | undefined;
}

export function selectChecks({ only, ignore = [] }: CheckOptions): Check[] {
  const ids = CHECKS.map((check) => check.id);
  const unknown = [...(only ?? []), ...ignore].find((id) => !ids.includes(id));
  if (unknown !== undefined) throw new Refusal(`there is no check "${unknown}". The checks are: ${ids.join(', ')}`);
  return CHECKS.filter(({ id }) => (!only?.length || only.includes(id)) && !ignore.includes(id));
}

export const needsHistory = (options: CheckOptions) =>
  Boolean(options.strict || (options.only?.length && selectChecks(options).some((check) => check.readsHistory)));

function recordedFor({ errors }: Check, session: Session): Context['recorded'] {
  const line = errors && session.pendingErrors.findLast(({ apiError }) => errors.test(normalizeError(apiError ?? '')));
  return line && { line, text: normalizeError(line.apiError ?? '') };
}

/** The chosen checks as steps for the engine, for one file. */
export function checkSteps(options: CheckOptions, filing?: Filing): Step[] {
  const strict = options.strict ?? false;
  const faults = new Map<string, Line | undefined>();
  return selectChecks(options).map((check) => ({
    id: check.id,
    isStructural: PHASES.indexOf(check.phase) <= PHASES.indexOf('chain'),
    isRequested: options.only?.includes(check.id) ?? false,
    find(session) {
      const problems = [
        ...check.find(session, { strict, filing, faults, topicsOf, recorded: recordedFor(check, session) }),
      ];
      const fault = problems.find((problem) => problem.severity !== 'note');
      if (fault) faults.set(check.id, fault.line);
      return problems;
    },
  }));
}
