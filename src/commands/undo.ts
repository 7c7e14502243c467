import fs from 'node:fs';
import type { ListedBackup, Undone } from '../api.ts';
import { backupsOf, filesWithHistory, MOST_RECENT, prune, recentBackups } from '../operations/history.ts';
import { undo } from '../operations/undo.ts';
import { inert } from '../report/inert.ts';
import { toJson } from '../report/json.ts';
import { DRY_RUN } from '../report/phrases.ts';
import { print } from '../report/terminal.ts';
import { Refusal } from '../session/refusal.ts';
import { count, number, preview, size } from '../session/text/words.ts';
import { readListing } from '../store/find.ts';
import { defaultConfigDir } from '../store/layout.ts';
import type { Args, ExitStatus } from './definitions.ts';

const MOST_FILES = 10;

const when = (time = '') => `${time.slice(0, 19).replace('T', ' ')} UTC`;
const row = ({ time, command, bytes }: ListedBackup, rest: string) =>
  `${when(time)}  ${command.padEnd(14)}  ${size(bytes).padStart(8)}  ${rest}`;

function recentRow(backup: ListedBackup): string {
  const [first = '', ...others] = backup.sessions;
  const { id, titles } = readListing(first);
  const title = fs.existsSync(first) ? preview(titles[0] ?? '', 40) : '(deleted or moved)';
  return row(
    backup,
    `${id}  ${title}${others.length ? `, and ${count(others.length, 'other session')}` : ''}`.trimEnd(),
  );
}

function undoneReport(
  { command, time, path, sessions, files, keptBytes, remarks = [] }: Undone,
  isDryRun: boolean,
): string[] {
  const subject = sessions.length > 1 ? count(sessions.length, 'session') : path;
  const shown = files.length > 1 || files[0] !== sessions[0] ? files.slice(0, MOST_FILES) : [];
  return [
    `${isDryRun ? 'Would take' : 'Took'} back \`${command}\` of ${when(time)}: ${subject}`,
    ...shown.map((file) => `  ${file}`),
    ...(files.length > MOST_FILES ? [`  and ${number(files.length - MOST_FILES)} more`] : []),
    ...(keptBytes ? [`The session had gone on since; those ${size(keptBytes)} are kept.`] : []),
    ...remarks,
  ];
}

export async function run({ target, list, prune: prunes, dryRun = false, json }: Args<'undo'>): Promise<ExitStatus> {
  const configDir = defaultConfigDir();
  const output = (value: unknown, lines: string[]) =>
    print(json ? [toJson(value)] : [...lines.map(inert), ...(dryRun && !list ? [DRY_RUN] : [])]);
  if (target === undefined) {
    if (!list)
      throw new Refusal('name a session (a file, an id or a title); `cdce undo --list` shows the recent changes');
    const backups = recentBackups(configDir);
    const older =
      backups.length === MOST_RECENT
        ? [`These are the latest ${MOST_RECENT}; \`cdce undo ID --list\` shows all of a session's.`]
        : [];
    output({ backups }, backups.length ? [...backups.map(recentRow), ...older] : ['cdce has no backups.']);
    return 0;
  }
  const files = filesWithHistory(target, configDir);
  if (list) {
    const backups = backupsOf(files, configDir);
    const rows = backups.map((backup) => row(backup, backup.path));
    output({ backups }, rows.length ? rows : ['cdce has no backup of this session.']);
  } else if (prunes) {
    const pruned = await prune(files, { configDir, dryRun });
    output(pruned, [
      `${dryRun ? 'Would delete' : 'Deleted'} ${count(pruned.deleted, 'older backup')} (${size(pruned.freedBytes)}). The newest stays.`,
    ]);
  } else {
    const undone = await undo(files, { configDir, dryRun });
    output(undone, undoneReport(undone, dryRun));
  }
  return 0;
}
