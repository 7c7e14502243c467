import type { RepairResult } from '../api.ts';
import { checkSteps } from '../checks/plan.ts';
import { stripThinkingEdit } from '../edits/strip-thinking.ts';
import { examine, revise } from '../engine/revise.ts';
import { deliver, deliverTogether, type WriteOptions } from './deliver.ts';
import { type Input, withSession } from './input.ts';
import type { Inputs } from './together.ts';

export interface StripOptions extends WriteOptions {
  flattenedOnly?: boolean | undefined;
}

export function stripThinking(input: Input, options: StripOptions = {}): Promise<RepairResult> {
  const sweep = stripThinkingEdit(options.flattenedOnly ?? false);
  // A diff gives the line of every id that it shows.
  return withSession(input, options.diff || sweep, options, async (loaded) => {
    const stripped = await revise(loaded.session, [], [sweep]);
    // Other faults are reported, and left to `fix`.
    const { found } = await examine(stripped.session, checkSteps({}));
    return deliver('strip-thinking', options, (delivery) =>
      delivery.revision(loaded, { ...stripped, remaining: found }),
    );
  });
}

export const stripSession = (inputs: Inputs, options: StripOptions) =>
  deliverTogether('strip-thinking', inputs, options, stripThinking);
