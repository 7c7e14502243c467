import fs from 'node:fs';
import chalk from 'chalk';
import { namer } from '../report/commands.ts';
import { advice } from '../report/findings.ts';
import { inert } from '../report/inert.ts';
import { count, number, preview, shortId } from '../session/text/words.ts';
import { readListing } from '../store/find.ts';
import { stemOf } from '../store/layout.ts';
import type { Event } from './state.ts';
import type { Status } from './status.ts';
import { KEPT_DAYS } from './switch.ts';

const VERBS = { repaired: 'repaired', updated: 'updated', left: 'could not repair', failed: 'failed:' };

/** Gives the command that takes an event back, or looks into it. A change that was undone has none. */
export function eventCommand(configDir: string) {
  const name = namer(configDir);
  return ({ path, backup }: Event) => {
    if (!path || (backup && !fs.existsSync(backup))) return undefined;
    return `cdce ${backup ? 'undo' : 'doctor'} ${name({ path, id: stemOf(path), bytes: 0 })}`;
  };
}

function eventRow({ time, kind, path, message, command }: Event & { command?: string | undefined }): string {
  const session = path && `${shortId(stemOf(path))}  ${preview(readListing(path).titles[0] ?? '', 30)}`.trimEnd();
  const row = inert(
    [`${time.slice(0, 16).replace('T', ' ')} UTC`, session, `${VERBS[kind]} ${message}`].filter(Boolean).join('  '),
  );
  return `  ${command ? advice(row, command) : row}`;
}

function standing({ on, installedBy, problem }: Status): string[] {
  if (!on) return [advice('The guard is off. To have sessions repaired and kept', 'cdce guard on')];
  const by = installedBy.includes('settings') ? '' : ', through the plugin';
  if (!problem) return [`The guard is ${chalk.green('on')}${by}, and able to run.`];
  const cure = advice('To set it up again', 'cdce guard on');
  return [
    `The guard is on${by}, but ${chalk.red('cannot run')}: ${inert(problem)}.`,
    ...(problem.includes('disableAllHooks') ? [] : [cure]),
  ];
}

function retentionRow({ retention: { days, isDefault, expiring } }: Status): string {
  const rule = `the client deletes a session once it has not been used for ${count(days, 'day')}`;
  const soon = expiring ? `; ${number(expiring)} of yours will go within a week` : '';
  const cure = isDefault ? '`cdce guard on` raises it' : 'Raise it in settings.json to keep them';
  return `cleanupPeriodDays is ${isDefault ? 'not set' : days}: ${rule}${soon}.${days < KEPT_DAYS ? ` ${cure}.` : ''}`;
}

export function statusReport(status: Status, recent: (Event & { command: string | undefined })[]): string[] {
  const { program, failures, on } = status;
  return [
    ...standing(status),
    ...(program ? [`Its hooks run ${inert(program)}`] : []),
    retentionRow(status),
    ...(recent.length ? ['', 'Lately:', ...recent.map(eventRow)] : on ? ['Nothing has needed a repair so far.'] : []),
    ...(failures.length ? ['', 'Failures:', ...failures.map(eventRow)] : []),
  ];
}

export const onReport = (status: Status, done: { isChanged: boolean; raisesRetention: boolean; damaged: number }) => [
  ...(status.canRun
    ? [
        `The guard is ${done.isChanged ? '' : 'already '}${chalk.green('on')}: a session is checked when it is opened, and repaired when it ends.`,
      ]
    : standing(status)),
  ...(done.isChanged ? ['Clients that are running now may need a restart.'] : []),
  done.raisesRetention
    ? `Raised cleanupPeriodDays to ${KEPT_DAYS}, so that the client keeps sessions for ten years instead of 30 days.`
    : retentionRow(status),
  ...(done.damaged
    ? [advice(`Found errors in ${count(done.damaged, 'earlier session')}. To repair them now`, 'cdce fix --all')]
    : []),
];

export const offReport = ({ on, retention }: Status, { isChanged }: { isChanged: boolean }) => [
  on
    ? advice(
        "cdce has no hooks in settings.json now, but the plugin's still run. To stop those",
        'claude plugin disable cdce',
      )
    : `The guard is ${isChanged ? '' : 'already '}off.`,
  ...(retention.isDefault
    ? []
    : [`cleanupPeriodDays stays at ${retention.days}, since lowering it would delete sessions.`]),
];
