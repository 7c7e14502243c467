import chalk from 'chalk';
import type { Context, ContextKind } from '../api.ts';
import { number } from '../session/text/words.ts';
import { cell } from './columns.ts';

/** Each has its own texture too, so that one bar of them all reads without colour. */
const KINDS: Record<ContextKind, { name: string; texture: string; paint(text: string): string }> = {
  prompts: { name: 'prompts', texture: '█', paint: chalk.cyan },
  replies: { name: 'replies', texture: '▓', paint: chalk.green },
  toolCalls: { name: 'tool calls', texture: '▚', paint: chalk.red },
  toolOutput: { name: 'tool output', texture: '▒', paint: chalk.yellow },
  thinking: { name: 'thinking', texture: '░', paint: chalk.magenta },
  media: { name: 'media', texture: '▞', paint: chalk.blue },
  notes: { name: 'notes', texture: '▖', paint: chalk.gray },
};
const NAME_WIDTH = 11;
const FIGURE_WIDTH = 10;
const BAR_WIDTH = 30;
const ITEM_BAR_WIDTH = 8;

const kindsIn = (...contexts: Context[]) =>
  (Object.keys(KINDS) as ContextKind[]).filter((kind) => contexts.some(({ kinds }) => kinds[kind]));
const figure = (tokens: number) => number(tokens).padStart(FIGURE_WIDTH);
const percent = (part: number, whole: number) => `${Math.round((part / whole) * 100)}%`;

/** Exactly `width` cells. Whatever is there at all gets a sliver. */
function bar(kind: ContextKind, share: number, width: number): string {
  const filled = '█'.repeat(Math.round(share * width)) || (share ? '▏' : '');
  return KINDS[kind].paint(filled) + ' '.repeat(width - filled.length);
}

/** One bar of all the kinds, and its legend. */
export function contextStrip(context: Context, width: number): string[] {
  const { tokens, kinds } = context;
  const caption = ` ~${number(tokens)} tokens`;
  const length = Math.max(4, width - caption.length - 1);
  let [sum, strip] = [0, ''];
  const legend = [''];
  let used = 0;
  for (const kind of kindsIn(context)) {
    const { name, texture, paint } = KINDS[kind];
    const start = Math.round((sum / tokens) * length);
    sum += kinds[kind];
    strip += paint(texture.repeat(Math.round((sum / tokens) * length) - start));
    const entry = ` ${name} ${percent(kinds[kind], tokens)}  `;
    if (used && used + entry.length > width) [used, legend[legend.length]] = [0, ''];
    legend[legend.length - 1] += paint(texture) + entry;
    used += entry.length + 1;
  }
  return [strip + caption, ...legend.map((row) => row.trimEnd())];
}

function largestRows({ largest }: Context, width: number): string[] {
  const most = largest[0]?.tokens ?? 1;
  const lineWidth = Math.max(...largest.map(({ line }) => `line ${line}`.length));
  const aboutWidth = Math.max(10, width - NAME_WIDTH - FIGURE_WIDTH - ITEM_BAR_WIDTH - lineWidth - 9);
  return largest.map(({ line, kind, tokens, about = '' }) => {
    const place = chalk.dim(`line ${line}`.padEnd(lineWidth));
    const size = `${figure(tokens)}  ${bar(kind, tokens / most, ITEM_BAR_WIDTH)}`;
    return `  ${KINDS[kind].name.padEnd(NAME_WIDTH)}${size}  ${place}  ${cell(about, aboutWidth)}`.trimEnd();
  });
}

/** A bar for each kind, then the largest items. */
export function contextRows(context: Context, width = process.stdout.columns || 100): string[] {
  const { tokens, basis, kinds, largest } = context;
  const source = basis === 'recorded' ? "by the API's counts in this session" : 'estimated from the text';
  return [
    `A resume sends about ${chalk.bold(number(tokens))} tokens, ${source}.`,
    ...kindsIn(context).map(
      (kind) =>
        `  ${KINDS[kind].name.padEnd(NAME_WIDTH)}${figure(kinds[kind])}  ${bar(kind, kinds[kind] / tokens, BAR_WIDTH)}${percent(kinds[kind], tokens).padStart(5)}`,
    ),
    ...(largest.length ? ['', 'The largest:', ...largestRows(context, width)] : []),
  ];
}

/** The kinds before and after a change, side by side and to one scale. */
export function comparisonRows(before: Context, after: Context): string[] {
  const width = 20;
  const most = Math.max(...Object.values(before.kinds), ...Object.values(after.kinds));
  const row = (name: string, cells: string[]) => `  ${name.padEnd(NAME_WIDTH)}${cells.join('')}`.trimEnd();
  const plain = (text: string) => text.padStart(FIGURE_WIDTH).padEnd(FIGURE_WIDTH + width + 2);
  return [
    chalk.dim(row('tokens', ['before', 'after'].map(plain))),
    ...kindsIn(before, after).map((kind) =>
      row(
        KINDS[kind].name,
        [before, after].map(({ kinds }) => `${figure(kinds[kind])}  ${bar(kind, kinds[kind] / most, width)}`),
      ),
    ),
    chalk.bold(
      row(
        'in all',
        [before, after].map(({ tokens }) => plain(number(tokens))),
      ),
    ),
  ];
}
