import fs from 'node:fs';
import path from 'node:path';
import { snapshot } from './crashes.js';
import { configDir, home, session, write } from './harness.js';

/** All that the client keeps, with each file's time to the microsecond. */
export function everythingKept() {
  const files = Object.entries(snapshot(home())).filter(([name]) => /^\.claude(\.json|\/(?!cdce))/.test(name));
  const timeOf = (name) => Math.round(fs.statSync(home(name)).mtimeMs * 1000);
  return Object.fromEntries(files.map(([name, content]) => [name, content === null ? null : [content, timeOf(name)]]));
}

/** The client's folder for a path of any system, worked out without cdce. */
export const folderOf = (cwd, ...parts) =>
  path.join(configDir(), 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), ...parts);

/** Files a session that ran in `cwd`. Returns its builder, with the `file`. */
export function ranIn(cwd, seed = cwd, writeLines = (s) => s.turn()) {
  const s = session(seed, writeLines, { cwd });
  return Object.assign(s, { file: write(folderOf(cwd, `${s.id}.jsonl`), s.bytes) });
}

export const prompt = (project, timestamp, fields) =>
  `${JSON.stringify({ display: `typed at ${timestamp}`, pastedContents: {}, timestamp, project, ...fields })}\n`;
export const historyFile = () => path.join(configDir(), 'history.jsonl');
export const stateFile = () => path.join(configDir(), '.claude.json');
export const stateOf = (projects) => `${JSON.stringify({ numStartups: 3, projects, theme: 'dark' }, null, 2)}\n`;

export function daysOld(file, days) {
  const time = new Date(Date.now() - days * 86_400_000);
  fs.utimesSync(file, time, time);
}
