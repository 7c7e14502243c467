import { blockValue } from '../../session/context/kinds.ts';
import { asObject, asString } from '../../session/json.ts';
import type { Line } from '../../session/record/line.ts';
import { textOf } from '../../session/record/record.ts';
import { textTokens } from '../../session/record/tokens.ts';
import { count, preview } from '../../session/text/words.ts';

const WRITING_TOOLS = new Set(['Write', 'Edit', 'MultiEdit', 'NotebookEdit']);

export interface DigestInput {
  /** The conversation that the digest stands for. */
  history: readonly Line[];
  /** Artifacts by name. Without it, the files that the session wrote are listed. */
  made: readonly string[] | undefined;
  transcriptPath: string;
  maxTokens: number;
}

function writtenFiles(history: readonly Line[]): string[] {
  const inputs = history
    .flatMap((line) => line.blocks)
    .filter((block) => WRITING_TOOLS.has(block.name ?? ''))
    .map((block) => asObject(blockValue(block).input));
  return [...new Set(inputs.flatMap((input) => asString(input?.file_path ?? input?.notebook_path) ?? []))];
}

const whereToLook = (transcriptPath: string) =>
  `The full transcript is in this file; read or search it whenever you need an earlier detail:\n${transcriptPath}`;

/** What the model is told where all the dialogue is kept. */
export const forewordOf = (transcriptPath: string) =>
  `This conversation was shortened to fit. Every prompt and reply follows word for word. Where older tool calls, their output or files were taken out, a bracketed note from cdce names the file that holds them. You did make those calls; never write such a note yourself.\n\n${whereToLook(transcriptPath)}`;

/** The start of a text, within a number of tokens. */
function opening(text: string, maxTokens: number): string {
  let start = text.slice(0, maxTokens * 5);
  while (start && textTokens(start) > maxTokens) start = start.slice(0, Math.floor(start.length * 0.8));
  return start.length < text.length ? `${start.toWellFormed()} […]` : text;
}

/** A list within a number of tokens: shorter entries first, then fewer, evenly spread. */
function list(entries: readonly string[], maxTokens: number): string {
  for (let [length, every] = [200, 1]; every <= entries.length; ) {
    const lines = entries.flatMap((entry, at) => (at % every ? [] : `${at + 1}. ${preview(entry, length)}`));
    const text = lines.join('\n');
    if (textTokens(text) <= maxTokens) return text;
    if (length > 50) length /= 2;
    else every *= 2;
  }
  return '';
}

/** What the model is told in place of the older turns. No model writes it: it quotes and lists. */
export function digestOf({ history, made, transcriptPath, maxTokens }: DigestInput): string {
  const prompts = history.flatMap((line) => line.prompt ?? []);
  const first = history.find((line) => line.prompt);
  const summary = history.find((line) => line.isSummary);
  const room = (share: number) => Math.floor(maxTokens * share);
  const sections = [
    ['Summary from an earlier compaction', summary && opening(textOf(summary.peek()), room(0.3))],
    ['Opening request', opening(first ? textOf(first.peek()) : '', room(summary ? 0.1 : 0.3))],
    [`Outline of the user's ${count(prompts.length, 'prompt')}`, list(prompts, room(summary ? 0.35 : 0.45))],
    ['Artifacts and files', list(made ?? writtenFiles(history), room(0.1))],
  ];
  return [
    'This conversation grew too long, so its older turns are replaced by this digest. The latest turns follow it.',
    whereToLook(transcriptPath),
    ...sections.flatMap(([heading, body]) => (body ? `## ${heading}\n\n${body}` : [])),
  ].join('\n\n');
}
