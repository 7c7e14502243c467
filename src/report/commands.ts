import type { Subject } from '../api.ts';
import { worktreeOf } from '../session/folders.ts';
import { groupBy } from '../session/groups.ts';
import { isUuid } from '../session/record/ids.ts';
import { shortId } from '../session/text/words.ts';
import { allSessionFiles } from '../store/find.ts';
import { clientPath, configDirOf, homeOf, realPath, stemOf } from '../store/layout.ts';
import { isLost, isMissing, linkedTo } from '../store/projects.ts';
import { LIKELY, likeness, lostProjectOf } from '../store/renamed.ts';
import { shellWord } from './inert.ts';
import { currentShell } from './shell.ts';

/** Says how to name a session in a command that the user can paste. */
export type Namer = (subject: Subject) => string;

/** By short id where that finds the session, then with `wholeIds` by its whole id, and otherwise by path. */
export function namer(configDir: string, wholeIds = false): Namer {
  let byStart: Map<string, string[]> | undefined;
  const isOnlyMatch = (id: string, isWhole: boolean) => {
    byStart ??= groupBy(
      allSessionFiles(configDir).map((file) => stemOf(file).toLowerCase()),
      shortId,
    );
    const wanted = id.toLowerCase();
    return byStart.get(shortId(wanted))?.filter((other) => !isWhole || other === wanted).length === 1;
  };
  return ({ path: file = '', id = '' }) => {
    if (isUuid(id) && configDirOf(file) === configDir && isOnlyMatch(id, false)) return shortId(id);
    if (wholeIds && /^\w[\w-]*$/.test(id) && isOnlyMatch(id, true)) return id;
    return shellWord(/^-./.test(file) ? `./${file}` : file);
  };
}

export function resumeCommand(sessionId: string, cwd: string | undefined, shell = currentShell()): string {
  const resume = `claude -r ${shellWord(sessionId, shell)}`;
  if (!cwd || cwd === realPath('.')) return resume;
  const folder = shellWord(cwd, shell);
  // PowerShell 5 has no &&, and takes brackets in a path for a pattern.
  if (shell === 'powershell') return `cd -LiteralPath ${folder}; if ($?) { ${resume} }`;
  return `cd ${shell === 'cmd' ? '/d ' : ''}${folder} && ${resume}`;
}

/** For an import, whose folder need not have been made yet. */
export function firstResumeCommand(sessionId: string, cwd: string | undefined, shell = currentShell()): string {
  const folder = cwd && isMissing(cwd) && shellWord(cwd, shell);
  const make = { posix: `mkdir -p ${folder} && `, cmd: `mkdir ${folder} && `, powershell: `mkdir ${folder}; ` };
  return (folder ? make[shell] : '') + resumeCommand(sessionId, cwd, shell);
}

export interface Resumption {
  id: string;
  cwd: string | undefined;
}

/** Only a session in a project folder can be resumed by its id, and its recorded `cwd` need not be that project. */
export function resumptionOf({ path: file = '', id = '', project, subagentOf }: Subject): Resumption | undefined {
  if (!isUuid(id) || subagentOf || !configDirOf(file)) return undefined;
  return { id, cwd: project ? homeOf(file, [project]) : undefined };
}

/** None where the session's folder is gone. */
export function resumeCommandFor(subject: Subject): string | undefined {
  const resumption = resumptionOf(subject);
  return resumption && !(resumption.cwd && isLost(resumption.cwd, configDirOf(subject.path ?? '') ?? ''))
    ? resumeCommand(resumption.id, resumption.cwd)
    : undefined;
}

export const moveCommand = (old: string, cwd?: string) =>
  `cdce move ${shellWord(old)} --cwd ${cwd ? shellWord(cwd) : 'NEW_FOLDER'}`;

/** For a session whose folder is gone, the move that gives it one: where a link leads, a worktree's repository, or the current folder if that looks like it. */
export function moveCommandFor({ path: file = '', project }: Subject): string | undefined {
  const [configDir, home] = [configDirOf(file), project && homeOf(file, [project])];
  if (!configDir || !home || !isLost(home, configDir)) return undefined;
  const [old, here] = [lostProjectOf(home, configDir), clientPath('.')];
  const heir =
    linkedTo(old, configDir) ??
    worktreeOf(old)?.repository ??
    (likeness(old, here, configDir) >= LIKELY ? here : undefined);
  return moveCommand(old, heir);
}
