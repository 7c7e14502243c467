import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '../session/groups.ts';
import { type Label, readLabel } from '../session/resume/title.ts';
import { ifExists } from './failure.ts';
import { companionDir, homeOf, isAgentFile, ownerByPath, projectsDir, sessionFileOf, stemOf } from './layout.ts';
import { OpenFile } from './open-file.ts';

const SKIPPED_FOLDERS = new Set(['node_modules', '.git']);

function isFolder(entry: fs.Dirent, full: string): boolean {
  try {
    return entry.isSymbolicLink() ? fs.statSync(full).isDirectory() : entry.isDirectory();
  } catch {
    return false;
  }
}

/** Every file under `root` whose path `wanted` accepts, in order. A folder that cannot be read is listed too, to fail by name. */
export function walk(
  root: string,
  wanted: (file: string) => boolean,
  enters: (name: string, folder: string) => boolean = () => true,
): string[] {
  const files: string[] = [];
  const seen = new Set<string>();
  const folders = [root];
  for (const folder of folders) {
    try {
      const real = fs.realpathSync.native(folder);
      if (seen.has(real)) continue;
      seen.add(real);
      for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
        const full = path.join(folder, entry.name);
        if (!isFolder(entry, full)) {
          if (wanted(full)) files.push(full);
        } else if (!SKIPPED_FOLDERS.has(entry.name) && enters(entry.name, folder)) folders.push(full);
      }
    } catch {
      files.push(folder);
    }
  }
  return files.sort();
}

/** An earlier version of a session, which the client keeps beside it and does not list. */
export const isSetAside = (file: string) => /\.(orphaned-[^\\/]*\.jsonl|jsonl\.superseded-[^\\/]*)$/.test(file);

/** The client keeps other JSONL near its sessions: the prompt history, and logs in a session's own folder. */
const isSessionFile = (relative: string) =>
  relative.endsWith('.jsonl') &&
  !isSetAside(relative) &&
  path.basename(relative) !== 'history.jsonl' &&
  (isAgentFile(relative) || !/(^|[\\/])(subagents|tool-results|memory)[\\/]/.test(relative));

/** What an import keeps beside its session is the user's data, even where it is JSONL. */
const mayHoldSessions = (name: string, parent: string) =>
  !(/^(outputs|uploads|project)$/.test(name) && fs.existsSync(`${path.resolve(parent)}.jsonl`));

export function sessionFilesIn(folder: string): string[] {
  const prefix = path.join(folder, '_').length - 1;
  return fs.existsSync(folder) ? walk(folder, (file) => isSessionFile(file.slice(prefix)), mayHoldSessions) : [];
}

export const allSessionFiles = (configDir: string) => sessionFilesIn(projectsDir(configDir));

/** A session as a list shows it. */
export interface Listing extends Omit<Label, 'folders'> {
  /** Its project folder is named after its `cwd`. */
  isAtHome?: boolean;
  path: string;
  id: string;
  size: number;
  modified: number;
}

/** An unreadable file is listed without its details. */
export function readListing(file: string): Listing {
  let open: OpenFile | undefined;
  try {
    open = new OpenFile(file);
    const { folders, ...label } = readLabel(open);
    const home = homeOf(file, folders);
    return {
      ...label,
      ...(home && { cwd: home, isAtHome: true }),
      path: file,
      id: stemOf(file),
      size: open.size,
      modified: open.stats.mtimeMs,
    };
  } catch {
    return { titles: [], cwd: undefined, sessionId: undefined, path: file, id: stemOf(file), size: 0, modified: 0 };
  } finally {
    open?.close();
  }
}

/** Finds the subagents of sessions. It reads each project's folder once, so make one for each run. */
export function subagentFinder() {
  const byFolder = new Map<string, Map<string | undefined, string[]>>();
  /** Client 2.0 kept subagents beside their session, with its id inside. */
  function loose(file: string): string[] {
    const folder = path.dirname(file);
    let agents = byFolder.get(folder);
    if (!agents) {
      const names = (ifExists(() => fs.readdirSync(folder)) ?? []).filter(
        (name) => isAgentFile(name) && name.endsWith('.jsonl'),
      );
      agents = groupBy(
        names.map((name) => path.join(folder, name)),
        (agent) => readListing(agent).sessionId,
      );
      byFolder.set(folder, agents);
    }
    return agents.get(stemOf(file)) ?? [];
  }
  return { loose, all: (file: string) => [...sessionFilesIn(companionDir(file)).filter(ownerByPath), ...loose(file)] };
}

/** By a file's name, the id of the session that it is a copy of. */
export const originalOf = (name: string) =>
  /^(.+?)\.(?:orphaned-.*\.jsonl$|jsonl\.superseded-)/.exec(name)?.[1] ??
  /^([0-9a-f-]{36})(?!\.jsonl$)\W.*jsonl/.exec(name)?.[1];

/** Finds the copies of sessions that the client, a sync tool or the user left beside them. Make one for each run. */
export function copyFinder(): (file: string) => string[] {
  const byFolder = new Map<string, Map<string | undefined, string[]>>();
  return (file) => {
    const folder = path.dirname(file);
    const copies = byFolder.get(folder) ?? groupBy(ifExists(() => fs.readdirSync(folder).sort()) ?? [], originalOf);
    byFolder.set(folder, copies);
    return (copies.get(stemOf(file)) ?? []).map((name) => path.join(folder, name));
  };
}

/** The files of each session: its subagents', and then its own. */
export function bySession(files: readonly string[]): string[][] {
  const sessionOf = (file: string) =>
    isAgentFile(file) && !ownerByPath(file)
      ? path.resolve(path.dirname(file), `${readListing(file).sessionId ?? stemOf(file)}.jsonl`)
      : sessionFileOf(file);
  return [...groupBy(files, sessionOf).values()].map((group) =>
    group.sort((a, b) => Number(isAgentFile(b)) - Number(isAgentFile(a))),
  );
}
