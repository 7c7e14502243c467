import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { readRange } from '../session/file/source.ts';
import { ifExists } from './failure.ts';
import { projectDir, stemOf } from './layout.ts';
import { OpenFile } from './open-file.ts';
import { argumentsOf, type ProcessMark } from './processes.ts';

const HEAD_BYTES = 16 * 1024;

function sessionsByRecency(folder: string): { file: string; modified: number }[] {
  return (ifExists(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [])
    .filter((entry) => entry.isFile() && entry.name.endsWith('.jsonl'))
    .map(({ name }) => path.join(folder, name))
    .map((file) => ({ file, modified: fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.modified - a.modified);
}

function beganByClear(file: string, since: number): boolean {
  const open = new OpenFile(file);
  try {
    const head = readRange({ ...open.whole, end: HEAD_BYTES }).toString();
    const began = Date.parse(/"timestamp":"([^"]+)"/.exec(head)?.[1] ?? '');
    return began >= since && head.includes('"content":"<command-name>/clear<');
  } finally {
    open.close();
  }
}

/** What its command line resumes: the session that it names by id or path, or for `-c` and a title the newest. */
function resumedAtLaunch(pid: number, newest: string | undefined): string | undefined {
  const options = { resume: { type: 'string', short: 'r' }, continue: { type: 'boolean', short: 'c' } } as const;
  // A `--` may be an interpreter's, ahead of the client's own options.
  const { values } = parseArgs({ args: argumentsOf(pid).filter((word) => word !== '--'), options, strict: false });
  const named = /([0-9a-f-]{36})(\.jsonl)?$/i.exec(String(values.resume))?.[1];
  return named ?? (newest && (values.continue || typeof values.resume === 'string') ? stemOf(newest) : undefined);
}

/** The sessions that a client like 2.1.114 may have open besides the one that its entry names, the likeliest first. */
export function guessSessions(
  { pid, sessionId, cwd, startedAt = 0 }: ProcessMark & { sessionId: string; cwd: string | undefined },
  configDir: string,
): string[] {
  const sessions = cwd ? sessionsByRecency(projectDir(configDir, cwd)) : [];
  const cleared = sessions.filter(
    ({ file, modified }) => modified >= startedAt && ifExists(() => beganByClear(file, startedAt)),
  );
  const own = sessions.find(({ file }) => stemOf(file) === sessionId);
  if (own) return sessions.filter((one) => one === own || cleared.includes(one)).map(({ file }) => stemOf(file));
  return [...cleared.map(({ file }) => stemOf(file)), resumedAtLaunch(pid, sessions[0]?.file) ?? sessionId];
}
