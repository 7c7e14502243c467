import type { RepairResult } from '../api.ts';
import { type CheckOptions, checkSteps, needsHistory } from '../checks/plan.ts';
import { chooseLeafEdit } from '../edits/choose-leaf.ts';
import { dropMediaEdit } from '../edits/drop-media.ts';
import { joinEdit } from '../edits/join.ts';
import { revise } from '../engine/revise.ts';
import { deliver, deliverTogether, type WriteOptions } from './deliver.ts';
import { type Input, withSession } from './input.ts';
import { mediaSaver } from './saved-media.ts';
import type { Inputs } from './together.ts';

export interface RepairOptions extends CheckOptions, WriteOptions {
  /** Make the branch that ends at this line live. A unique prefix of its uuid will do. */
  leaf?: string | undefined;
  /** Send the other branches too, in the order of time: all of them, or the one that `leaf` names. */
  join?: boolean | undefined;
  /** Take out the images and PDFs on these lines, or all that are sent. */
  dropMedia?: boolean | readonly number[] | undefined;
}

export const repair = (input: Input, options: RepairOptions = {}): Promise<RepairResult> =>
  withSession(
    input,
    needsHistory(options) || Boolean(options.leaf) || Array.isArray(options.dropMedia),
    options,
    async (loaded) => {
      const saver = mediaSaver(loaded, options.out);
      const steps = checkSteps(options, loaded.filing, saver.save);
      const choice = options.join ? [joinEdit(options.leaf)] : options.leaf ? [chooseLeafEdit(options.leaf)] : [];
      const drop = options.dropMedia ? [dropMediaEdit(options.dropMedia, saver.save)] : [];
      const revised = await revise(loaded.session, steps, [...choice, ...drop]);
      const result = await deliver('fix', options, (delivery) =>
        delivery.revision(loaded, revised, saver.files.values()),
      );
      if (!result.written || !saver.files.size) return result;
      return { ...result, remarks: [...(result.remarks ?? []), `What was taken out is saved in ${saver.folder}`] };
    },
  );

/** Repairs a session with its subagents. A choice of lines concerns the session alone. */
export function repairSession(inputs: Inputs, options: RepairOptions) {
  const namesLines = options.leaf || options.join || options.parent || Array.isArray(options.dropMedia);
  return deliverTogether('fix', namesLines ? [inputs[0]] : inputs, options, repair);
}
