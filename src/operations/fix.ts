import type { RepairResult } from '../api.ts';
import { type CheckOptions, checkSteps, needsHistory } from '../checks/plan.ts';
import { chooseLeafEdit } from '../edits/choose-leaf.ts';
import { revise } from '../engine/rounds.ts';
import { deliver, type WriteOptions } from './deliver.ts';
import { type Input, withSession } from './input.ts';

export interface RepairOptions extends CheckOptions, WriteOptions {
  /** Make the branch that ends at this line live. A unique prefix of its uuid will do. */
  leaf?: string | undefined;
}

export const repair = (input: Input, options: RepairOptions = {}): Promise<RepairResult> =>
  withSession(input, needsHistory(options) || Boolean(options.leaf), options, async (loaded) => {
    const steps = checkSteps(options, loaded.filing);
    const choice = options.leaf ? [chooseLeafEdit(options.leaf)] : [];
    const revised = await revise(loaded.session, steps, choice);
    return deliver('fix', options, (delivery) => delivery.revision(loaded, revised));
  });
