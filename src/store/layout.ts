import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isWindowsPath, upFrom } from '../session/folders.ts';

const LONGEST_FOLDER_NAME = 200;

export const defaultConfigDir = () => path.resolve(process.env.CLAUDE_CONFIG_DIR || path.join(os.homedir(), '.claude'));
export const projectsDir = (configDir: string) => path.join(configDir, 'projects');

/** With symbolic links resolved as far as the path exists. */
export function realPath(target: string): string {
  const absolute = path.resolve(target);
  const parent = path.dirname(absolute);
  return (
    (fs.existsSync(absolute) ? fs.realpathSync(absolute) : undefined) ??
    (parent === absolute ? absolute : path.join(realPath(parent), path.basename(absolute)))
  );
}

/** Like `realPath`, but a symbolic link at the end stays itself. */
export const realEntry = (target: string) => path.join(realPath(path.dirname(target)), path.basename(target));

/** The client's name for a project's folder. It counts UTF-16 units, and hashes a long path as Java does. */
export function encodeProject(realCwd: string): string {
  const name = realCwd.replace(/[^a-zA-Z0-9]/g, '-');
  if (name.length <= LONGEST_FOLDER_NAME) return name;
  let hash = 0;
  for (let at = 0; at < realCwd.length; at++) hash = (Math.imul(hash, 31) + realCwd.charCodeAt(at)) | 0;
  return `${name.slice(0, LONGEST_FOLDER_NAME)}-${Math.abs(hash).toString(36)}`;
}

/** A folder's path as the client records it. */
export const clientPath = (cwd: string, platform = process.platform) =>
  platform === 'darwin' ? realPath(cwd).normalize() : realPath(cwd);

/** What the client may have called the folder at this path. A link may have been left in its place since. */
export function spellingsOf(target: string): string[] {
  if (isWindowsPath(target)) return [path.win32.normalize(target).replace(/(?<!:)\\$/, '')];
  const foreign = target.startsWith('/') ? [path.posix.resolve(target)] : [];
  return [...new Set([...foreign, path.resolve(target), realEntry(target), realPath(target)])];
}

export const encodedDir = (configDir: string, cwd: string) =>
  path.join(projectsDir(configDir), encodeProject(clientPath(cwd)));

/** The client takes this name only together with `CLAUDE_CONFIG_DIR`, and only if it is a plain one. */
function givenName({ CLAUDE_CONFIG_DIR: config, CLAUDE_CODE_PROJECT_DIR_NAME: name = '' } = process.env) {
  return config && /^(?!(con|prn|aux|nul|com\d|lpt\d)$)[\w-]{1,64}$/i.test(name) ? name : undefined;
}

/** Where a client that is started in `cwd` files its sessions. */
export function projectDir(configDir: string, cwd: string): string {
  const name = givenName();
  return name ? path.join(projectsDir(configDir), name) : encodedDir(configDir, cwd);
}

export const isEncodedName = (name: string) => /^([A-Za-z]-)?-[\w-]*$/.test(name);

/** Of the folders that a session names and those above them, the one that its project folder is named after. */
export function homeAmong(folders: readonly string[], projectName: string): string | undefined {
  const isNamesake = (folder: string) =>
    isWindowsPath(folder)
      ? encodeProject(folder).toLowerCase() === projectName.toLowerCase()
      : folder.startsWith('/') && [folder, folder.normalize()].some((form) => encodeProject(form) === projectName);
  return folders.find(isNamesake) ?? folders.flatMap((folder) => [...upFrom(folder)]).find(isNamesake);
}

export const homeOf = (file: string, folders: readonly string[]) =>
  homeAmong(folders, path.basename(path.dirname(path.resolve(file))));

/** The file of the session with this id, in whichever project. */
export function filedAs(id: string, configDir: string): string | undefined {
  const projects = projectsDir(configDir);
  return (fs.existsSync(projects) ? fs.readdirSync(projects) : [])
    .map((name) => path.join(projects, name, `${id}.jsonl`))
    .find((file) => fs.existsSync(file));
}

export const stemOf = (file: string) => path.basename(file).replace(/\.jsonl$/, '');

/** The folder for a session's subagents and stored tool output. */
export const companionDir = (file: string) =>
  path.join(path.dirname(file), file.endsWith('.jsonl') ? stemOf(file) : `${path.basename(file)}.files`);

export const isAgentFile = (file: string) => path.basename(file).startsWith('agent-');

/** The id of the session whose `subagents` folder holds this file. */
export function ownerByPath(file: string): string | undefined {
  const parts = path.resolve(file).split(path.sep);
  const at = parts.lastIndexOf('subagents');
  return at > 0 && isAgentFile(file) ? parts[at - 1] : undefined;
}

/** The file of the session whose `subagents` folder holds this one; otherwise the file itself. */
export function sessionFileOf(file: string): string {
  const parts = path.resolve(file).split(path.sep);
  return ownerByPath(file)
    ? `${parts.slice(0, parts.lastIndexOf('subagents')).join(path.sep)}.jsonl`
    : parts.join(path.sep);
}

/** The config folder that a session file lies in, which need not be the current one. */
export function configDirOf(file: string): string | undefined {
  const projects = path.dirname(path.dirname(path.resolve(file)));
  return path.basename(projects) === 'projects' ? path.dirname(projects) : undefined;
}

/** Also true of a project folder copied out of its config folder, which is known by its encoded name. */
export const isInProjectFolder = (file: string) =>
  Boolean(configDirOf(file) ?? ownerByPath(file)) || isEncodedName(path.basename(path.dirname(path.resolve(file))));

/** The id of the session that a subagent's file belongs to: by its folder, or else as its lines say. */
export const ownerOf = (file: string, sessionId: string | undefined) =>
  isAgentFile(file) ? (ownerByPath(file) ?? sessionId) : undefined;
