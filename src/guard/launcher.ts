// The hooks run a shell script in the config folder, which finds Node and cdce. It stays when cdce is upgraded.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { shellWord } from '../report/inert.ts';
import { writeAtomic } from '../store/atomic.ts';
import type { State } from './state.ts';

/** On Windows the client runs hooks in Git Bash, which takes forward slashes. */
const quoted = (file: string) => `'${file.replaceAll(path.sep, '/').replaceAll("'", "'\\''")}'`;

export const launcherOf = ({ folder }: State) => path.join(folder, 'run.sh');
export const launcherErrorsOf = ({ folder }: State) => path.join(folder, 'stderr.txt');

/** A missing script must not block a prompt either. */
export const hookCommand = (state: State) => `/bin/sh ${quoted(launcherOf(state))} "$PPID" 2>/dev/null || true`;

export async function installLauncher(state: State): Promise<void> {
  const [, started = ''] = process.argv;
  const dist = path.dirname(fs.realpathSync(started));
  // A package manager's link outlives the versioned folder that it leads to.
  const places = { node: process.execPath, hook: path.join(dist, 'hook.cjs'), bin: path.join(started, '../cdce-hook') };
  const filledIn = Object.entries(places).map(([name, place]) => `${name}=${quoted(place)}`);
  const script = fs
    .readFileSync(path.join(dist, '../hooks/run.sh'), 'utf8')
    .replace(/^node=.*/m, () => filledIn.join(' '));
  fs.mkdirSync(state.folder, { recursive: true, mode: 0o700 });
  await writeAtomic(launcherOf(state), [Buffer.from(script)]);
  fs.rmSync(launcherErrorsOf(state), { force: true });
}

/** Runs a launcher as the client would. Gives the program that it reaches, or why it reaches none. */
export function probe(launcher: string): { program: string } | { problem: string } {
  if (!fs.existsSync(launcher)) return { problem: `${shellWord(launcher)} is missing` };
  const shell = process.platform === 'win32' ? process.env.CLAUDE_CODE_GIT_BASH_PATH || 'bash' : '/bin/sh';
  const { stdout, stderr, error } = spawnSync(shell, [launcher, '--where'], { encoding: 'utf8', timeout: 10_000 });
  const program = stdout?.trim();
  return program ? { program } : { problem: error?.message ?? (gistOf(stderr) || 'the hook gives no answer') };
}

/** The line of a program's error output that says most. */
export function gistOf(output: string): string {
  const lines = output.trim().split('\n');
  return lines.findLast((line) => /^\w*Error\b|not found/.test(line)) ?? lines.at(-1) ?? '';
}
