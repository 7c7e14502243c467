import type { RepairResult } from '../api.ts';
import { repair } from '../operations/fix.ts';
import { stripThinking } from '../operations/strip-thinking.ts';
import { trim } from '../operations/trim.ts';
import { IDLE } from '../report/phrases.ts';

/** Something that changes a session. It is always previewed as a dry run first. */
export interface Action {
  name: string;
  /** What to say where there is nothing to do. */
  idle: string;
  run(file: string, options: { configDir: string; dryRun: boolean }): Promise<RepairResult>;
}

export const ACTIONS: Readonly<Record<string, Action>> = {
  f: { name: 'Repair', idle: `${IDLE.fix}.`, run: repair },
  s: { name: 'Strip thinking', idle: `${IDLE.stripThinking}.`, run: stripThinking },
};

export const trimmingTo = (maxTokens: string | undefined): Action => ({
  name: 'Trim',
  idle: `${IDLE.trim}.`,
  run: (file, options) => trim(file, { ...options, maxTokens }),
});

export const choosingBranch = (leaf: string): Action => ({
  name: 'Switch branch',
  idle: 'That branch is already live.',
  run: (file, options) => repair(file, { ...options, leaf }),
});
