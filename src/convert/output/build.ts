import type { SaveMedia } from '../../checks/check.ts';
import { checkSteps } from '../../checks/plan.ts';
import { type TrimOptions, trimEdit } from '../../edits/trim/trim.ts';
import { revise } from '../../engine/revise.ts';
import type { JsonObject } from '../../session/json.ts';
import { Line } from '../../session/record/line.ts';
import { Refusal } from '../../session/refusal.ts';
import { Session } from '../../session/resume/session.ts';

export interface Built {
  /** The whole chat, before anything was fitted. */
  history: Session;
  session: Session;
  isTrimmed: boolean;
  /** What had to change for the API to take it. */
  adjustments: string[];
}

/** Fits the records to the budget and the API's limits, by the same engine and checks that `trim` and `fix` use. */
export async function fitToLimits(
  records: readonly JsonObject[],
  options: TrimOptions,
  saveMedia: SaveMedia | undefined,
): Promise<Built> {
  const history = new Session(records.map((record, at) => Line.of(record, at + 1)));
  const trim = trimEdit(options);
  const { session, repaired, remaining } = await revise(
    history,
    checkSteps({ ignore: ['picker'] }, undefined, saveMedia),
    [trim],
  );
  const fault = remaining.find(({ severity }) => severity !== 'note');
  if (fault) throw new Refusal(`the session would not resume (${fault.id}: ${fault.message}), so it was not written`);
  const adjusted = [...repaired.filter(({ id }) => id !== trim.id), ...remaining.filter(({ id }) => id === 'images')];
  const adjustments = [
    ...new Set(adjusted.map(({ message, repair }) => (repair ? `${message}. Repair: ${repair.action}` : message))),
  ];
  return { history, session, isTrimmed: repaired.some(({ id }) => id === trim.id), adjustments };
}
