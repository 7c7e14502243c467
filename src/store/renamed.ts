import fs from 'node:fs';
import path from 'node:path';
import { distance } from 'fastest-levenshtein';
import { readRange } from '../session/file/source.ts';
import { below, segmentsOf, upFrom, worktreeOf } from '../session/folders.ts';
import { asString, tryParse } from '../session/json.ts';
import { CLIENT } from '../session/limits.ts';
import { encodeProject, projectsDir, realPath } from './layout.ts';
import { OpenFile } from './open-file.ts';
import { homeOfFolder, isLost, linkedTo, namesIn, projectFolders } from './projects.ts';

/** The project that a missing folder went with: itself, or the highest missing one above it that the client has known. */
export function lostProjectOf(folder: string, configDir: string): string {
  const isProject = (above: string) =>
    worktreeOf(folder)?.repository === above || fs.existsSync(path.join(projectsDir(configDir), encodeProject(above)));
  return [...upFrom(folder)].findLast((above) => isLost(above, configDir) && isProject(above)) ?? folder;
}

const MOST_SESSIONS_READ = 5;

/** The files below `old` that tools were given in the last part of some of its sessions. */
function filesUsed(old: string, configDir: string): string[] {
  const folder = path.join(projectsDir(configDir), encodeProject(old));
  const sessions = namesIn(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .slice(0, MOST_SESSIONS_READ);
  const named = sessions.flatMap((session) => {
    let file: OpenFile | undefined;
    try {
      file = new OpenFile(path.join(folder, session));
      const text = readRange({
        ...file.whole,
        start: Math.max(0, file.size - 4 * CLIENT.pickerWindowBytes),
      }).toString();
      return [...text.matchAll(/"file_path":\s*("(?:[^"\\]|\\.){1,500}")/g)].map(([, quoted = '']) => tryParse(quoted));
    } catch {
      return [];
    } finally {
      file?.close();
    }
  });
  return [...new Set(named.flatMap((file) => below(old, asString(file) ?? '')?.join('/') || []))];
}

/** From this on, a folder is taken for the old one. */
export const LIKELY = 3;
/** Any two projects have these. */
const COMMONPLACE = /^(README\.md|CLAUDE\.md|package\.json|\.gitignore|Makefile|\.claude\/.*)$/i;

/** How much speaks for `cwd` being the folder that was at `old`: its name, its place, and the files in it. */
export function likeness(old: string, cwd: string, configDir: string): number {
  const real = linkedTo(old, configDir);
  if (real) return real === cwd ? Number.MAX_VALUE : 0;
  const [was, now] = [segmentsOf(old), segmentsOf(cwd)];
  const [a = '', b = ''] = [was.pop(), now.pop()].map((name) => name?.toLowerCase());
  const isAlike = a.includes(b) || b.includes(a) || distance(a, b) <= Math.max(a.length, b.length) / 3;
  const used = filesUsed(old, configDir).filter((file) => !COMMONPLACE.test(file));
  const share = used.length && used.filter((file) => fs.existsSync(path.join(cwd, file))).length / used.length;
  return (a === b ? 3 : isAlike ? 2 : 0) + Number(was.join('/') === now.join('/')) + 4 * share;
}

/** By its name alone, whether a project folder may be that of a neighbour of `cwd` that is gone, or of a namesake. */
function nearTo(cwd: string): (folder: string) => boolean {
  const parent = path.dirname(cwd);
  const present = new Set(namesIn(parent).map((name) => encodeProject(realPath(path.join(parent, name)))));
  const [start, end] = [encodeProject(parent), `-${encodeProject(path.basename(cwd))}`];
  return (folder) => {
    const name = path.basename(folder);
    return !present.has(name) && (name.startsWith(start) || name.endsWith(end));
  };
}

/**
 * The projects whose folders are gone and may be `cwd` now, likeliest first. Where it has sessions of its own, the
 * question is idle as a rule, so fewer are read and it takes more evidence.
 */
export function formerProjects(cwd: string, configDir: string, hasSessions: boolean): string[] {
  const folders = projectFolders(configDir).filter(hasSessions ? nearTo(cwd) : Boolean);
  const homes = folders.flatMap((folder) => homeOfFolder(folder) ?? []);
  const lost = new Set(homes.filter((home) => isLost(home, configDir)).map((home) => lostProjectOf(home, configDir)));
  return [...lost]
    .filter((old) => !worktreeOf(old))
    .map((old) => ({ old, score: likeness(old, cwd, configDir) }))
    .filter(({ score }) => score >= (hasSessions ? LIKELY : 1))
    .sort((a, b) => b.score - a.score)
    .map(({ old }) => old);
}
