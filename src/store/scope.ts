import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../session/refusal.ts';
import { readListing, walk } from './find.ts';
import { clientPath, encodeProject, projectsDir } from './layout.ts';
import { statsOf } from './open-file.ts';
import { foldersOfProject } from './projects.ts';

const HOUR_MS = 3_600_000;
const HOURS: Readonly<Record<string, number>> = { m: 1 / 60, h: 1, d: 24, w: 168, mo: 720, y: 8760 };

/** The moment that `3d`, `2 weeks`, `yesterday` or a date stands for. A day starts on the user's clock. */
export function momentOf(since: string | Date): number {
  if (since instanceof Date) return since.getTime();
  const text = since.trim().toLowerCase();
  if (/\d ?M\b/.test(since))
    throw new Refusal(`--since takes m for minutes and mo for months, and "${since}" could be either`);
  const daysBack = ['today', 'yesterday'].indexOf(text);
  if (daysBack >= 0) return new Date(Date.now() - daysBack * 24 * HOUR_MS).setHours(0, 0, 0, 0);
  const [, amount, unit = ''] =
    /^(\d+(?:\.\d+)?) ?(mo|[mhdwy])(?:nth|in|inute|our|ay|eek|ear)?s?(?: ago)?$/.exec(text) ?? [];
  if (amount) return Date.now() - Number(amount) * (HOURS[unit] ?? 0) * HOUR_MS;
  const date = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length > 10 ? since : `${text}T00:00`) : Number.NaN;
  // The parser takes 31 February for a day in March.
  const day = text.slice(0, 10);
  if (Number.isNaN(date) || !new Date(day).toJSON()?.startsWith(day))
    throw new Refusal(`--since takes an age such as 12h, 3d or 2w, or a date such as 2026-03-01, and not "${since}"`);
  return date;
}

/** Tells the files of a project, given by its path or its folder's name. A path takes in the projects below it. */
export function inProject(project: string, configDir: string): (file: string) => boolean {
  const real = clientPath(project);
  const own = new Set(foldersOfProject(configDir, project).map((folder) => path.basename(folder)));
  const [encoded, ending] = [encodeProject(real), `-${encodeProject(project).toLowerCase()}`];
  const isName = /^[^\\/.][^\\/]*$/.test(project);
  return (file) => {
    const [folder = ''] = path.relative(projectsDir(configDir), file).split(path.sep);
    const [repository = ''] = folder.split('--claude-worktrees-');
    if (own.has(folder) || (isName && [folder, repository].some((name) => `-${name.toLowerCase()}`.endsWith(ending))))
      return true;
    return folder.startsWith(encoded) && Boolean(readListing(file).cwd?.startsWith(path.join(real, path.sep)));
  };
}

export const bytesOf = (files: readonly string[]) => files.reduce((sum, file) => sum + (statsOf(file)?.size ?? 0), 0);

export const filesUnder = (folder: string) => (fs.existsSync(folder) ? walk(folder, () => true) : []);
