import path from 'node:path';
import { isWindowsPath } from '../../session/folders.ts';
import { isUuid } from '../../session/record/ids.ts';
import { Refusal } from '../../session/refusal.ts';
import { clientPath, isAgentFile, isEncodedName, projectsDir, realPath, spellingsOf } from '../../store/layout.ts';
import { once } from '../../store/once.ts';
import { statsOf } from '../../store/open-file.ts';
import { namesIn, projectFolders, sessionsAtTop } from '../../store/projects.ts';
import { resolveTargets } from '../../store/targets.ts';
import { type ProjectPlan, planProjects } from './projects.ts';

/** What a project folder holds besides what is named after a session. */
const FURNITURE = /^(agent-.*\.jsonl|memory|sessions-index\.json|\.DS_Store|\._.*)$/;

const isUnderProjects = (folder: string, configDir: string) =>
  `${realPath(folder)}${path.sep}`.startsWith(path.join(realPath(projectsDir(configDir)), path.sep));

/** By its name, or because it holds nothing that the client would not have put there. */
const isCopyOfProjectFolder = (folder: string) =>
  isEncodedName(path.basename(path.resolve(folder))) ||
  namesIn(folder).every((name) => isUuid(name.slice(0, 36)) || FURNITURE.test(name));

/** The sessions in a folder of the client's. Any other folder is the user's own, and is never searched. */
function sessionsFiledIn(folder: string, configDir: string): string[] {
  if (realPath(folder) === realPath(projectsDir(configDir))) return projectFolders(configDir).flatMap(sessionsAtTop);
  return isUnderProjects(folder, configDir) || isCopyOfProjectFolder(folder) ? sessionsAtTop(folder) : [];
}

/** Sorts the targets of a move to `cwd` into single sessions and the paths of projects. */
export function resolveMove(
  targets: readonly string[],
  cwd: string,
  configDir: string,
): { files: string[]; project: ProjectPlan | undefined } {
  const planned = once((olds) => planProjects(olds.split('\0').flatMap(spellingsOf), cwd, configDir));
  const isFolder = (target: string) => target !== 'current' && statsOf(target)?.isDirectory();
  const isPath = (target: string) =>
    statsOf(target) ? isFolder(target) : /[\\/]/.test(target) || isWindowsPath(target);
  const isProject = (target: string) =>
    clientPath(target) === cwd || (!isUnderProjects(target, configDir) && planned(target).projects.length > 0);
  const noProject = (target: string) =>
    new Refusal(
      `Claude Code has no project at or below ${target}, so nothing was moved. It may have moved already; \`cdce doctor --all\` lists the projects.`,
      planned(target).remarks,
    );
  function sessionsOf(named: readonly string[]): string[] {
    const filed = named.filter(isFolder).flatMap((folder) => {
      const files = sessionsFiledIn(folder, configDir);
      if (files.length) return files;
      throw isUnderProjects(folder, configDir)
        ? new Refusal(`${folder}: the folder holds no sessions`)
        : noProject(folder);
    });
    const others = named.filter((target) => !isFolder(target));
    const files = [...filed, ...resolveTargets(others, { configDir, skipsProjects: true })];
    return [...new Map(files.map((file) => [path.resolve(file), file])).values()];
  }

  const olds = targets.filter((target) => isPath(target) && isProject(target));
  const rest = () => targets.filter((target) => !olds.includes(target));
  let files: string[];
  try {
    files = sessionsOf(rest());
  } catch (error) {
    // A bare name may be that of a folder which was here.
    const gone = rest().filter((target) => /^[^-]/.test(target) && !statsOf(target) && isProject(target));
    const [only = '', ...more] = rest();
    if (!gone.length)
      throw !more.length && !statsOf(only) && isPath(only) && !/\s|\.jsonl?$/.test(only) ? noProject(only) : error;
    olds.push(...gone);
    files = sessionsOf(rest());
  }
  const sessions = files.filter((file) => !isAgentFile(file));
  if (!sessions.length && !olds.length) throw new Refusal('name a session to move; subagents move with theirs');
  return { files: sessions, project: olds.length ? planned(olds.join('\0')) : undefined };
}
