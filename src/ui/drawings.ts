import chalk from 'chalk';
import type { Inspection } from '../operations/inspect.ts';
import { contextStrip } from '../report/context.ts';
import { count, number } from '../session/text/words.ts';

const LABEL_WIDTH = 9;
const label = (text: string) => chalk.dim(text.padEnd(LABEL_WIDTH));

/** The chain from left to right: compactions, the part that is forgotten, breaks, forks, and the leaf. */
export function chainDrawing({ shape, messages }: Inspection, width: number): string[] {
  const { compactions, hasUnreadHistory, sentFrom, breaks, forks } = shape;
  const history = compactions ? `${hasUnreadHistory ? '…' : ''}${'┄┄◆'.repeat(Math.min(compactions, 4))}` : '○';
  const length = Math.max(4, width - LABEL_WIDTH - history.length - 2);
  const at = (place: number) => Math.min(length - 1, Math.floor(place * length));
  const track: string[] = Array.from({ length }, (_, column) =>
    column < at(sentFrom) ? chalk.red('╌') : chalk.green('━'),
  );
  const below: string[] = Array(length).fill(' ');
  for (const column of forks.map(at)) [track[column], below[column]] = [chalk.yellow('┳'), chalk.yellow('╹')];
  for (const column of breaks.map(at)) track[column] = chalk.red.bold('✗');
  const { sent = 0, total = 0 } = messages ?? {};
  const legend = [
    sent === total ? `${count(sent, 'message')} sent` : chalk.red(`${number(sent)} of ${count(total, 'message')} sent`),
    breaks.length && `${chalk.red('✗')} ${count(breaks.length, 'break')}`,
    forks.length && `${chalk.yellow('┳')} ${count(forks.length, 'other branch', 'other branches')}`,
    compactions && `${chalk.blue('◆')} ${count(compactions, 'compaction')}${hasUnreadHistory ? ' or more' : ''}`,
  ];
  return [
    label('Chain') + chalk.blue(history) + track.join('') + chalk.green('●'),
    ...(forks.length ? [label('') + ' '.repeat(history.length) + below.join('')] : []),
    label('') + legend.filter(Boolean).join('   '),
  ];
}

export function contextDrawing({ context }: Inspection, width: number): string[] {
  return contextStrip(context, width - LABEL_WIDTH).map((row, at) => label(at ? '' : 'Context') + row);
}
