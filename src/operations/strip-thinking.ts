import { checkSteps } from '../checks/plan.ts';
import { examine, mend } from '../repair/engine.ts';
import { stripThinkingStep } from '../repair/strip-thinking.ts';
import { deliver, type WriteOptions } from './deliver.ts';
import { type Input, withSession } from './input.ts';
import type { RepairResult } from './results.ts';

export interface StripOptions extends WriteOptions {
  flattenedOnly?: boolean | undefined;
}

export const stripThinking = (input: Input, options: StripOptions = {}): Promise<RepairResult> =>
  withSession(input, true, options, async (loaded) => {
    const stripped = await mend(loaded.session, [stripThinkingStep(options.flattenedOnly ?? false)]);
    // Other faults are reported, and left to `fix`.
    const { found } = await examine(stripped.session, checkSteps({}));
    return deliver(loaded, { ...stripped, remaining: found }, 'strip-thinking', options);
  });
