import type { Problem, Step } from '../engine/step.ts';
import { standingErrors } from '../session/api-error/api-error.ts';
import type { Filing } from '../session/file/filing.ts';
import { Refusal } from '../session/refusal.ts';
import type { Session } from '../session/resume/session.ts';
import { unaccounted } from './chain/unaccounted.ts';
import { type Check, PHASES, type SaveMedia } from './check.ts';
import { CHECKS } from './registry.ts';
import { topicsOf } from './topics.ts';
import { answeringUnexplained } from './unexplained.ts';

export interface CheckOptions {
  /** Apply the five invariants in full, to every record. */
  strict?: boolean | undefined;
  /** Run only these checks. A repair also acts on their notes. */
  only?: readonly string[] | undefined;
  ignore?: readonly string[] | undefined;
  /** The line that a prompt follows, where its parent is lost and the file does not say. The start of its uuid will do. */
  parent?: string | undefined;
}

export function selectChecks({ only, ignore = [] }: CheckOptions): Check[] {
  const ids = CHECKS.map((check) => check.id);
  const unknown = [...(only ?? []), ...ignore].find((id) => !ids.includes(id));
  if (unknown !== undefined) throw new Refusal(`there is no check "${unknown}". The checks are: ${ids.join(', ')}`);
  return CHECKS.filter(({ id }) => (!only?.length || only.includes(id)) && !ignore.includes(id));
}

export const needsHistory = (options: CheckOptions) =>
  Boolean(options.strict || (options.only?.length && selectChecks(options).some((check) => check.readsHistory)));

const isStructural = ({ phase }: Check) => PHASES.indexOf(phase) <= PHASES.indexOf('chain');

/** The chosen checks as steps for the engine, for one file. */
export function checkSteps(options: CheckOptions, filing?: Filing, saveMedia?: SaveMedia): Step[] {
  const checks = selectChecks(options);
  const conversationChecks = checks.filter(({ phase }) => phase === 'conversation');
  const problemsOf = (check: Check, session: Session): ReturnType<Check['find']> =>
    check.find(session, {
      strict: options.strict ?? false,
      parent: options.parent,
      filing,
      saveMedia,
      recorded: check.subjects ? standingErrors(session, ...check.subjects) : [],
      topicsOf,
      conversationChecks,
      async faultsOf(topic) {
        const other = checks.find((candidate) => candidate === topic);
        return other ? [...(await problemsOf(other, session))].filter(({ severity }) => severity !== 'note') : [];
      },
    });
  /** Whoever ignores a check means to ignore the messages that its fault hides, too. */
  async function unlessIgnored(session: Session, found: ReturnType<typeof problemsOf>): Promise<Problem[]> {
    const problems = [...(await found)];
    const ignored = problems.length ? CHECKS.filter((each) => isStructural(each) && !checks.includes(each)) : [];
    for (const check of ignored)
      for (const { severity } of await problemsOf(check, session)) if (severity !== 'note') return [];
    return problems;
  }
  return checks.map((check) => ({
    id: check.id,
    isStructural: isStructural(check),
    isRequested: options.only?.includes(check.id) ?? false,
    find(session) {
      const problems = problemsOf(check, session);
      if (check === unaccounted && options.ignore?.length) return unlessIgnored(session, problems);
      return check.phase === 'conversation' && session.pendingErrors.length
        ? answeringUnexplained(session, problems)
        : problems;
    },
  }));
}

/** The checks that decide which lines are live, for those who only read a session. */
export const structuralSteps = (filing?: Filing) => checkSteps({}, filing).filter((step) => step.isStructural);
