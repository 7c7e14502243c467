import type { Diagnosis } from '../api.ts';
import { type CheckOptions, checkSteps, needsHistory } from '../checks/plan.ts';
import { type Examined, examine } from '../engine/revise.ts';
import type { OpenFile } from '../store/open-file.ts';
import { toFindings, verdictOf, wholeCount } from './findings.ts';
import { type Input, type InputOptions, type Loaded, withSession } from './input.ts';

export function diagnosisOf({ session, subject }: Loaded, examined: Examined): Diagnosis {
  const findings = toFindings(examined.found, examined.session);
  const messages = { sent: session.resumedMessages, total: wholeCount(examined.session) };
  return { ...subject, verdict: verdictOf(findings), findings, messages };
}

export const diagnose = (input: Input | OpenFile, options: CheckOptions & InputOptions = {}): Promise<Diagnosis> =>
  withSession(input, needsHistory(options), options, async (loaded) =>
    diagnosisOf(loaded, await examine(loaded.session, checkSteps(options, loaded.filing))),
  );
