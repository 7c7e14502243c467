import fs from 'node:fs';
import path from 'node:path';
import type { ConvertOptions } from '../../api.ts';
import { type Budget, parseBudget } from '../../edits/trim/budget.ts';
import { DEFAULT_MAX_TOKENS } from '../../session/limits.ts';
import { deriveUuid, isUuid } from '../../session/record/ids.ts';
import { Refusal } from '../../session/refusal.ts';
import { companionDir, defaultConfigDir, projectDir, realPath } from '../../store/layout.ts';
import { currentGitBranch } from './git-branch.ts';

/** One place that a chat may be imported to. */
export interface Slot {
  sessionId: string;
  title: string;
  path: string;
  /** Where the transcript goes, if the chat has to be shortened. */
  transcript: string;
}

/** Where a run's chats go. It checks the options, and looks at the project once for all of them. */
export class Destination {
  readonly cwd: string;
  readonly configDir: string;
  readonly budget: Budget;
  readonly gitBranch: string;
  readonly cwdExists: boolean;
  readonly #folder: string;

  constructor(readonly options: ConvertOptions) {
    if (options.sessionId !== undefined && !isUuid(options.sessionId))
      throw new Refusal('--session-id must be a uuid, or the client will not list the session');
    this.budget = parseBudget(options.maxTokens ?? DEFAULT_MAX_TOKENS);
    this.cwd = realPath(options.cwd ?? '.');
    this.cwdExists = fs.existsSync(this.cwd);
    this.configDir = options.configDir ?? defaultConfigDir();
    this.gitBranch = currentGitBranch(this.cwd) ?? 'master';
    this.#folder = projectDir(this.configDir, this.cwd);
  }

  /** The chat's own id first; the later slots take it when the session there has gone its own way. */
  slot(chatId: string, title: string, nth: number): Slot {
    const first = this.options.sessionId?.toLowerCase() ?? chatId;
    const sessionId = nth > 1 ? deriveUuid(first, 'fork', nth) : first;
    const file = path.resolve(this.options.out ?? path.join(this.#folder, `${sessionId}.jsonl`));
    return {
      sessionId,
      title: nth > 1 ? `${title} (claude.ai, ${nth})` : title,
      path: file,
      transcript: path.join(companionDir(file), 'transcript.md'),
    };
  }
}
