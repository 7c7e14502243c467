import chalk from 'chalk';
import type { ScrubResult } from '../api.ts';
import { count, number } from '../session/text/words.ts';
import { stemOf } from '../store/layout.ts';
import type { Namer } from './commands.ts';
import { advice } from './findings.ts';
import { inert } from './inert.ts';
import { DRY_RUN } from './phrases.ts';

const REASONS = {
  'not targeted': 'another session',
  'not a session': 'edit or delete it yourself',
  format: 'as an id, a field name, a path or media, which the file needs',
  'hard link': "under the file's other hard links",
};

const copies = (amount: number) => count(amount, 'copy', 'copies');

function secretRows({ secrets }: ScrubResult): string[] {
  const width = (key: 'kind' | 'masked') => secrets.reduce((most, secret) => Math.max(most, secret[key].length), 0);
  const [kinds, masks] = [width('kind'), width('masked')];
  return secrets.map(({ kind, masked, copies: amount, path, line }) => {
    const place = path ? chalk.dim(`, first at ${inert(path)}:${line}`) : '';
    return `  ${kind.padEnd(kinds)}  ${chalk.bold(masked.padEnd(masks))}  ${copies(amount)}${place}`;
  });
}

function remainingRows({ remaining, secrets, dryRun }: ScrubResult, name: Namer): string[] {
  const sessions = new Set(remaining.flatMap(({ session }) => session ?? []));
  const names = [...sessions].map((path) => name({ path, id: stemOf(path), bytes: 0 }));
  // The rules know a password only where its URL stands, and a given text not at all.
  const needsText = secrets.some(({ masked }) => !/^[^*]+\*/.test(masked));
  const command = `cdce scrub ${names.length > 5 ? '--all' : names.join(' ')}${needsText && !dryRun ? ' --text -' : ''}`;
  return [
    chalk.yellow(dryRun ? 'These would still hold a copy:' : 'These still hold a copy:'),
    ...remaining.map(({ path, reason }) => `  ${inert(path)}  ${chalk.dim(REASONS[reason])}`),
    ...(!names.length
      ? []
      : dryRun
        ? [advice('To scrub the other sessions with it', 'cdce scrub --all')]
        : [advice(`To scrub the other sessions${needsText ? ', with the secrets on stdin' : ''}`, command)]),
  ];
}

function closingRows({ dryRun, removedThinking }: ScrubResult): string[] {
  const revoke = `${chalk.bold('Revoke these secrets:')} erasing them here does not take back what was sent.`;
  if (dryRun)
    return [
      `${DRY_RUN} A real scrub cannot be undone, and also removes the signed thinking that follows a secret.`,
      revoke,
    ];
  return [
    ...(removedThinking ? [`Removed ${count(removedThinking, 'thinking block')} signed over a secret.`] : []),
    'This cannot be undone. Earlier changes still can, and bring no secret back.',
    revoke,
  ];
}

export function scrubReport(result: ScrubResult, name: Namer): string[] {
  const { secrets, files, remaining, unread, dryRun } = result;
  const found = secrets.filter((secret) => secret.copies).length;
  const sections = [
    found ? [`${dryRun ? 'Found' : 'Erased'} ${count(found, 'secret')}:`, ...secretRows(result)] : [],
    found
      ? [
          `${dryRun ? 'Would change' : 'Changed'} ${count(files.length, 'file')}:`,
          ...files.map(({ path, copies: amount }) => `  ${number(amount).padStart(5)}  ${inert(path)}`),
        ]
      : ['Found no secret to erase; nothing was changed.'],
    remaining.length ? remainingRows(result, name) : [],
    unread.map(({ path, failure }) => `Could not search ${inert(path)}: ${inert(failure)}`),
    found ? closingRows(result) : [],
  ];
  return sections.filter((rows) => rows.length).flatMap((rows, at) => (at ? ['', ...rows] : rows));
}
