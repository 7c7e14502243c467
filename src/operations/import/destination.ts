import fs from 'node:fs';
import path from 'node:path';
import type { ConvertOptions } from '../../api.ts';
import { type Budget, parseBudget } from '../../edits/trim/budget.ts';
import { DEFAULT_MAX_TOKENS } from '../../session/limits.ts';
import { deriveUuid, isUuid } from '../../session/record/ids.ts';
import { Refusal } from '../../session/refusal.ts';
import { companionDir, defaultConfigDir, filedAs, projectDir, realPath } from '../../store/layout.ts';
import { LoneFiles } from '../../store/lone-file.ts';
import { ChangedMeanwhile, statsOf } from '../../store/open-file.ts';
import { storeAt } from '../recover.ts';
import { FiledSessions } from './filed-sessions.ts';
import { currentGitBranch } from './git-branch.ts';

/** One place that a chat may be imported to. */
export interface Slot {
  sessionId: string;
  title: string;
  path: string;
  /** Where the transcript goes, if the chat has to be shortened. */
  transcript: string;
  /** An earlier import has this id in another project. */
  isElsewhere: boolean;
  /** Other files with the same id. */
  twins: string[];
}

/** Taking the lock for each chat of an export is a quarter of the work. Other runs get their turn between two leases. */
const LEASE_MS = 40;

/** Where a run's chats go. It checks the options, and looks at the project once for all of them. */
export class Destination {
  readonly cwd: string;
  readonly configDir: string;
  readonly budget: Budget;
  readonly gitBranch: string;
  readonly cwdExists: boolean;
  /** Call its `release` when the run ends. */
  readonly loneFiles: LoneFiles;
  readonly #folder: string;
  #filed: FiledSessions | undefined;

  constructor(
    readonly options: ConvertOptions,
    isMany = false,
  ) {
    if (options.sessionId !== undefined && !isUuid(options.sessionId))
      throw new Refusal('--session-id must be a uuid, or the client will not list the session');
    const { out, archive } = options;
    if (out && out !== '-' && (/[\\/]$/.test(out) || statsOf(out)?.isDirectory()))
      throw new Refusal(`--out ${out} is a folder; name the file to write, such as ${path.join(out, 'chat.jsonl')}`);
    if (archive && statsOf(archive)?.isDirectory() === false)
      throw new Refusal(`--archive ${archive} is a file; name a folder`);
    this.budget = parseBudget(options.maxTokens ?? DEFAULT_MAX_TOKENS);
    this.cwd = realPath(options.cwd ?? '.');
    this.cwdExists = fs.existsSync(this.cwd);
    this.configDir = options.configDir ?? defaultConfigDir();
    this.loneFiles = new LoneFiles(storeAt(this.configDir), isMany ? LEASE_MS : 0);
    this.gitBranch = currentGitBranch(this.cwd) ?? 'master';
    this.#folder = projectDir(this.configDir, this.cwd);
  }

  /** Under the lock: another run may have imported the same chat since the projects were looked at. */
  assertUnused(sessionId: string): void {
    const file = filedAs(sessionId, this.configDir);
    if (!file || !statsOf(file)?.size) return;
    this.#filed = undefined;
    throw new ChangedMeanwhile();
  }

  /**
   * The chat's session first, in whichever project it is; the later slots take the chat when that session has gone its
   * own way. With `isAlone`, no other session is looked at.
   */
  slot(chatId: string, title: string, nth: number, isAlone = false): Slot {
    if (!isAlone && !this.options.out) this.#filed ??= new FiledSessions(this.configDir);
    const filed = this.#filed;
    const first = this.options.sessionId?.toLowerCase() ?? filed?.idOf(chatId) ?? chatId;
    const sessionId = nth > 1 ? deriveUuid(first, 'fork', nth) : first;
    const here = path.resolve(this.options.out ?? path.join(this.#folder, `${sessionId}.jsonl`));
    const found = (filed?.withId(sessionId) ?? []).map((file) => path.resolve(file));
    const file = found.includes(here) ? here : (found[0] ?? here);
    return {
      sessionId,
      title: nth > 1 ? `${title} (claude.ai, ${nth})` : title,
      path: file,
      transcript: path.join(companionDir(file), 'transcript.md'),
      isElsewhere: file !== here,
      twins: found.filter((other) => realPath(other) !== realPath(file)),
    };
  }
}
