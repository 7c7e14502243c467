import type { RepairResult, WithSubagents } from '../api.ts';
import { repairSession } from '../operations/fix.ts';
import { stripSession } from '../operations/strip-thinking.ts';
import { trim } from '../operations/trim.ts';
import { IDLE } from '../report/phrases.ts';

export type Files = readonly [string, ...string[]];

/** Something that changes a session. It is always previewed as a dry run first. */
export interface Action {
  name: string;
  /** What to say where there is nothing to do. */
  idle: string;
  /** `files` are the session's own, and then its subagents'. */
  run(
    files: Files,
    options: { configDir: string; dryRun: boolean; diff?: boolean },
  ): Promise<WithSubagents<RepairResult>>;
}

export const ACTIONS: Readonly<Record<string, Action>> = {
  f: { name: 'Repair', idle: `${IDLE.fix}.`, run: repairSession },
  s: { name: 'Strip thinking', idle: `${IDLE.stripThinking}.`, run: stripSession },
};

export const trimmingTo = (maxTokens: string | undefined): Action => ({
  name: 'Trim',
  idle: `${IDLE.trim}.`,
  run: ([file], options) => trim(file, { ...options, maxTokens }),
});

export const choosingBranch = (leaf: string): Action => ({
  name: 'Switch branch',
  idle: 'That branch is already live.',
  run: (files, options) => repairSession(files, { ...options, leaf }),
});
