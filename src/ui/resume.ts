import { spawnSync } from 'node:child_process';
import { type Resumption, resumeCommand } from '../report/commands.ts';
import { Refusal } from '../session/refusal.ts';

/** Hands the terminal to the client, and returns its exit status. */
export function resume({ id, cwd }: Resumption): number {
  // On Windows the client may be a .cmd file, which needs a shell; and that must not look for it in the project.
  const onWindows = { shell: true, env: { ...process.env, NoDefaultCurrentDirectoryInExePath: '1' } };
  const { status, error } = spawnSync('claude', ['-r', id], {
    cwd,
    stdio: 'inherit',
    ...(process.platform === 'win32' && onWindows),
  });
  if (error)
    throw new Refusal('`claude` could not be started; is it on the PATH? To resume:', [resumeCommand(id, cwd)]);
  return status ?? 1;
}
