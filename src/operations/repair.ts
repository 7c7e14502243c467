import { type CheckOptions, checkSteps, needsHistory } from '../checks/plan.ts';
import { chooseLeafStep } from '../repair/choose-leaf.ts';
import { mend } from '../repair/engine.ts';
import { deliver, type WriteOptions } from './deliver.ts';
import { type Input, withSession } from './input.ts';
import type { RepairResult } from './results.ts';

export interface RepairOptions extends CheckOptions, WriteOptions {
  /** Make the branch that ends at this line live. A unique prefix of its uuid will do. */
  leaf?: string | undefined;
}

export const repair = (input: Input, options: RepairOptions = {}): Promise<RepairResult> =>
  withSession(input, needsHistory(options) || Boolean(options.leaf), options, async (loaded) => {
    const steps = checkSteps(options, loaded.placement);
    const choice = options.leaf ? [chooseLeafStep(options.leaf)] : [];
    return deliver(loaded, await mend(loaded.session, [...steps, ...choice]), 'fix', options);
  });
