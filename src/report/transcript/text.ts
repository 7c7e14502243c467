import chalk, { type ChalkInstance } from 'chalk';
import { inputText } from '../../session/text/readable.ts';
import { type Foldable, folded, mediaLabel } from '../../session/transcript/folded.ts';
import type { Part } from '../../session/transcript/parts.ts';
import { type Detail, type Entry, SPEAKERS, type Transcript } from '../../session/transcript/transcript.ts';
import { cell, localTime, wrapLine } from '../columns.ts';
import { inert, inertPassage } from '../inert.ts';

export interface TextOptions extends Detail {
  /** Without it, no line is wrapped or cut. */
  width?: number | undefined;
  /** Mark the rows that wrapping began with one of `SEAMS`. */
  seams?: boolean | undefined;
  /** Default: as the terminal allows. */
  paint?: ChalkInstance | undefined;
}

const COLOURS = {
  user: 'cyan',
  assistant: 'green',
  summary: 'blue',
  compaction: 'blue',
  break: 'red',
  rewound: 'yellow',
  hidden: 'red',
} as const;
const SIGNS = { compaction: '◆', break: '✗', rewound: '┳', hidden: '✗' };

/** After a row's indent, where it goes on from the row above: inside a word, or after a space. */
export const SEAMS = { tight: '\x01', spaced: '\x02' };

/** Indented, so that only cdce's own lines start at the margin. */
export function passage(text: string, indent: string, width?: number, seams = false): string {
  const safe = inertPassage(text);
  const indented = (lines: string) => indent + lines.replace(/\n(?=[^\n])/g, `\n${indent}`);
  if (!width) return indented(safe);
  const room = Math.max(10, width - indent.length);
  const seamAfter = (above: string | undefined) =>
    seams && above ? SEAMS[above.endsWith(' ') ? 'spaced' : 'tight'] : '';
  const rows = safe
    .replaceAll('\t', '  ')
    .split('\n')
    .flatMap((line) => wrapLine(line, room).map((row, at, all) => seamAfter(all[at - 1]) + row.trimEnd()));
  return indented(rows.join('\n'));
}

function foldedRow(part: Foldable, { width, tools, paint = chalk }: TextOptions): string {
  const { name, gist, outcome, isError } = folded(part);
  const ending = outcome && ` (${outcome})`;
  const about = tools
    ? ''
    : width
      ? cell(gist, Math.max(8, width - name.length - ending.length - 5)).trimEnd()
      : inert(gist);
  const head = `${tools ? '▾' : '▸'} ${inert(name)}`;
  return `  ${isError ? paint.red(head) : paint.yellow(head)}${paint.dim(`${about && ` ${about}`}${ending}`)}`;
}

function partRows(part: Part, options: TextOptions): string[] {
  const { width, seams, tools, paint = chalk } = options;
  const quoted = (text: string | undefined, bar = '│') =>
    text?.trim() ? [paint.dim(passage(text.trimEnd(), `    ${bar} `, width, seams))] : [];
  if (part.kind === 'text') return [passage(part.text, '  ', width, seams)];
  if (part.kind === 'media') return [paint.magenta(`  [${mediaLabel(part)}]`)];
  if (part.kind === 'thinking') return tools ? [paint.magenta('  ▾ Thinking'), ...quoted(part.text)] : [];
  if (!tools) return [foldedRow(part, options)];
  const body =
    part.kind === 'call' ? [quoted(inputText(part.input), '›'), quoted(part.result?.text)] : [quoted(part.text)];
  return [foldedRow(part, options), ...body.flat()];
}

/** Entries as text, each piece one or more whole lines without the last line end. */
export function* entryRows(entries: Iterable<Entry>, options: TextOptions): Generator<string> {
  const { width, seams, branches, paint = chalk } = options;
  let last: Part['kind'] | undefined;
  for (const entry of entries) {
    if (entry.kind !== 'message') {
      const colour = paint[COLOURS[entry.kind]];
      const isFolded = entry.kind === 'rewound' && !branches;
      yield `\n${colour(SIGNS[entry.kind] + passage(entry.text, '  ', width, seams).slice(1))}`;
      if (isFolded || !('content' in entry)) continue;
      yield* entryRows(entry.content, options);
      yield `\n${colour('┻ End of the branch')}`;
      continue;
    }
    if (entry.opens) {
      last = undefined;
      yield `\n${paint[COLOURS[entry.role]].bold(SPEAKERS[entry.role])}  ${paint.dim(`${localTime(entry.time)}  line ${entry.line}`.trimStart())}`;
    }
    for (const part of entry.parts) {
      const rows = partRows(part, options);
      if (!rows.length) continue;
      if (last && (options.tools || last === 'text' || part.kind === 'text')) yield '';
      last = part.kind;
      yield* rows;
    }
  }
}

export function* textOf({ title, details, entries }: Transcript, options: TextOptions): Generator<string> {
  const { paint = chalk } = options;
  yield `${paint.bold(inert(title))}\n${paint.dim(inert(details.join('  ')))}\n`;
  for (const rows of entryRows(entries, options)) yield `${rows}\n`;
}
