import chalk from 'chalk';
import type { Subject } from '../api.ts';
import { groupBy } from '../session/groups.ts';
import { count, number } from '../session/text/words.ts';
import { clientPath } from '../store/layout.ts';
import { linkedTo } from '../store/projects.ts';
import { formerProjects } from '../store/renamed.ts';
import { moveCommand, moveCommandFor } from './commands.ts';
import { advice } from './findings.ts';
import { inert } from './inert.ts';

const MOST_COMMANDS = 10;
const MOST_GUESSES = 3;

/** For a list of sessions: the moves that give a folder to those that have none. */
export function lostRows(lost: readonly Subject[]): string[] {
  const projects = [...groupBy(lost, ({ project }) => project).values()];
  const commands = [...new Set(projects.flatMap(([first]) => (first && moveCommandFor(first)) ?? []))];
  if (!commands.length) return [];
  return [
    '',
    `${chalk.dim('note')}  The client lists ${count(lost.length, 'session')} nowhere, as the folder is gone. To give each project its new one:`,
    ...commands.slice(0, MOST_COMMANDS).map((command) => `  ${chalk.cyan(command)}`),
    ...(commands.length > MOST_COMMANDS ? [`  and ${number(commands.length - MOST_COMMANDS)} more`] : []),
  ];
}

/** The moves that follow a rename of the current folder. */
export function renameRows(configDir: string, hasSessions: boolean): string[] {
  const cwd = clientPath('.');
  const likely = formerProjects(cwd, configDir, hasSessions).slice(0, MOST_GUESSES);
  return likely.map((old) =>
    advice(
      `${inert(old)} has sessions, but ${linkedTo(old, configDir) ? 'is now a link to this folder. To list them here' : 'is gone. If this is that folder'}`,
      moveCommand(old, cwd),
    ),
  );
}
