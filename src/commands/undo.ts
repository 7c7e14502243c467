import path from 'node:path';
import { undo } from '../operations/undo.ts';
import { inert } from '../report/inert.ts';
import { toJson } from '../report/json.ts';
import { print } from '../report/terminal.ts';
import { Refusal } from '../session/refusal.ts';
import { count, size } from '../session/text/words.ts';
import { backedUpFiles, backupsOf, bytesOf, prune } from '../store/backups.ts';
import { defaultConfigDir, realPath } from '../store/layout.ts';
import { resolveOne } from '../store/targets.ts';
import type { Args, ExitStatus } from './definitions.ts';

/** A session that has been deleted is still known to its backups. */
function filesFor(target: string, configDir: string): [string, ...string[]] {
  try {
    return resolveOne(target, { configDir });
  } catch (error) {
    const isMeant = (file: string) =>
      file === realPath(target) || (target.length >= 8 && path.basename(file).startsWith(target));
    const [only, ...others] = error instanceof Refusal ? backedUpFiles(configDir).filter(isMeant) : [];
    if (!only || others.length) throw error;
    return [only];
  }
}

const when = (time = '') => `${time.slice(0, 19).replace('T', ' ')} UTC`;

export async function run({ target, list, prune: prunes, json }: Args<'undo'>): Promise<ExitStatus> {
  const configDir = defaultConfigDir();
  const files = filesFor(target, configDir);
  const output = (value: unknown, lines: string[]) => print(json ? [toJson(value)] : lines.map(inert));
  const history = files
    .flatMap((file) => backupsOf(file, configDir).map((backup) => ({ file, backup, time: backup.record?.time ?? '9' })))
    .sort((a, b) => (a.file === b.file ? 0 : b.time.localeCompare(a.time)));

  if (list) {
    const backups = history.map(({ backup }) => ({
      command: backup.record?.command ?? 'damaged',
      time: backup.record?.time,
      bytes: bytesOf(backup),
      path: bytesOf(backup) ? backup.dataPath : backup.recordPath,
    }));
    const rows = backups.map(
      (entry) => `${when(entry.time)}  ${entry.command.padEnd(14)}  ${size(entry.bytes).padStart(8)}  ${entry.path}`,
    );
    output({ backups }, rows.length ? rows : ['cdce has no backup of this session.']);
  } else if (prunes) {
    const dropped = files.flatMap((file) => prune(file, configDir, true));
    const freedBytes = dropped.reduce((sum, backup) => sum + bytesOf(backup), 0);
    output({ deleted: dropped.length, freedBytes }, [
      `Deleted ${count(dropped.length, 'older backup')} (${size(freedBytes)}). The newest stays.`,
    ]);
  } else {
    const undone = await undo(history[0]?.file ?? files[0], configDir);
    const kept = undone.keptBytes ? [`The session had gone on since; those ${size(undone.keptBytes)} are kept.`] : [];
    output(undone, [`Took back \`${undone.command}\` of ${when(undone.time)}: ${undone.path}`, ...kept]);
  }
  return 0;
}
