import fs from 'node:fs';
import path from 'node:path';
import { worktreeOf } from '../session/folders.ts';
import { ifExists } from './failure.ts';
import { copyFinder, isSetAside, readListing } from './find.ts';
import { clientPath, encodedDir, encodeProject, isAgentFile, projectDir, projectsDir, realPath } from './layout.ts';

/** None where the folder cannot be read, which whatever needs its files will name. */
export function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** On Windows, a look at a network path would open a connection. */
export const isOnNetwork = (file: string) => /^[\\/]{2}/.test(file);
export const isMissing = (file: string) => !isOnNetwork(file) && !fs.existsSync(file);

/** Where a link has taken a project's place, the real folder, whose sessions the client lists there instead. */
export function linkedTo(folder: string, configDir: string): string | undefined {
  if (isOnNetwork(folder) || isMissing(folder) || realPath(folder) === path.resolve(folder)) return undefined;
  const own = path.join(projectsDir(configDir), encodeProject(folder));
  return realPath(own) === realPath(encodedDir(configDir, folder)) ? undefined : clientPath(folder);
}

/** No client can be started in it under this name. */
export const isLost = (folder: string, configDir: string) => isMissing(folder) || Boolean(linkedTo(folder, configDir));

export const projectFolders = (configDir: string) =>
  namesIn(projectsDir(configDir)).map((name) => path.join(projectsDir(configDir), name));

/** A project folder's own sessions, without their subagents and copies. */
export function sessionsAtTop(folder: string): string[] {
  const files = (ifExists(() => fs.readdirSync(folder).sort()) ?? [])
    .filter((name) => name.endsWith('.jsonl') && !name.startsWith('.') && !isAgentFile(name) && !isSetAside(name))
    .map((name) => path.join(folder, name));
  const copies = new Set(files.flatMap(copyFinder()));
  return files.filter((file) => !copies.has(file));
}

const MOST_ASKED = 5;

/** The folder that a project folder is named after, as its sessions say. */
export function homeOfFolder(folder: string): string | undefined {
  let asked = 0;
  for (const name of namesIn(folder).filter((one) => one.endsWith('.jsonl'))) {
    const { cwd, isAtHome } = readListing(path.join(folder, name));
    if (isAtHome) return cwd;
    if (cwd && ++asked === MOST_ASKED) break;
  }
  return undefined;
}

/** The worktrees that git knows of, wherever they lie. */
function linkedWorktrees(repository: string): string[] {
  const folder = path.join(repository, '.git', 'worktrees');
  return namesIn(folder).flatMap((name) => {
    const link = ifExists(() => fs.readFileSync(path.join(folder, name, 'gitdir'), 'utf8').trim());
    return link ? path.dirname(path.resolve(folder, name, link)) : [];
  });
}

/** The project folders that the client uses for the folder `cwd`: its own, and then those of its worktrees, present or removed. */
export function foldersOfProject(configDir: string, cwd: string): string[] {
  const [real, encoded] = [clientPath(cwd), encodedDir(configDir, cwd)];
  // A name from the environment is given for the folder at hand, and cannot stand for every path.
  const isNamed = real === clientPath('.') || (fs.existsSync(real) && !fs.existsSync(encoded));
  const start = encodedDir(configDir, path.join(real, '.claude', 'worktrees')).slice(
    0,
    projectsDir(configDir).length + 200,
  );
  const made = projectFolders(configDir).filter(
    (folder) => folder.startsWith(start) && worktreeOf(homeOfFolder(folder) ?? '')?.repository === real,
  );
  const linked = linkedWorktrees(real).map((worktree) => encodedDir(configDir, worktree));
  return [...new Set([isNamed ? projectDir(configDir, cwd) : encoded, ...made, ...linked])].filter(fs.existsSync);
}
