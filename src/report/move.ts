import type { Moved, MoveResult } from '../api.ts';
import { count, number, preview } from '../session/text/words.ts';
import { readListing } from '../store/find.ts';
import { isMissing } from '../store/projects.ts';
import { changeRows } from './changes.ts';
import { resumeCommand } from './commands.ts';
import { advice } from './findings.ts';
import { inert, shellWord } from './inert.ts';
import { DRY_RUN } from './phrases.ts';

const MOST_PLAIN_SESSIONS = 10;

function sessionRows(moved: readonly Moved[], isDryRun: boolean): string[] {
  const isPlain = ({ changes }: Moved) => changes.every(({ check }) => check === 'move');
  const shown = moved.filter((one, at) => isDryRun || at < MOST_PLAIN_SESSIONS || !isPlain(one));
  return [
    ...shown.flatMap((one) => [
      `${inert(preview(one.title ?? one.id))}  ${isDryRun ? 'would move' : 'moved'} to ${inert(one.to)}`,
      ...changeRows(one.changes, isDryRun),
    ]),
    ...(shown.length < moved.length ? [`and ${number(moved.length - shown.length)} more; --json lists them all`] : []),
  ];
}

export function moveReport(result: MoveResult, cwd: string, isDryRun: boolean): string[] {
  const { moved, projects, files, prompts, entries, remarks } = result;
  const amounts = [
    moved.length && count(moved.length, 'session'),
    files && count(files, 'memory or other file'),
    prompts && `${count(prompts, 'prompt')} in history.jsonl`,
    entries && `${count(entries, 'entry', 'entries')} in .claude.json`,
  ].filter(Boolean);
  if (!amounts.length) return ['Already in that project; nothing was moved.', ...remarks.map(inert)];
  const rows = [
    ...sessionRows(moved, isDryRun),
    ...(moved.length && projects.length ? [''] : []),
    ...projects.map(({ from, to }) => inert(`${from} → ${to}${isMissing(to) ? ' (no such folder yet)' : ''}`)),
    ...remarks.map(inert),
    '',
  ];
  if (isDryRun) return [...rows, `Would move ${amounts.join(', ')}.`, DRY_RUN];
  const [first] = moved;
  const home = (moved.length === 1 && first && projects.length && readListing(first.to).cwd) || cwd;
  const hasResume =
    !isMissing(home) && (moved.length === 1 || !projects.length || projects.some(({ to }) => to === cwd));
  const isSingle = moved.length === 1 && amounts.length === 1;
  return [
    ...rows,
    `Moved ${amounts.join(', ')}; \`cdce undo ${shellWord(first?.id ?? cwd)}\` takes ${isSingle ? 'it' : 'them all'} back.`,
    ...(first && hasResume ? [advice('To resume', resumeCommand(moved.length === 1 ? first.id : 'ID', home))] : []),
  ];
}
