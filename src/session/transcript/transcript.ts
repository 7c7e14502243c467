import type { Block } from '../record/block.ts';
import type { Line } from '../record/line.ts';
import { type Part, partsOf, type ResultPart } from './parts.ts';

export type Role = 'user' | 'assistant' | 'summary';

export interface Message {
  kind: 'message';
  role: Role;
  line: number;
  /** NaN where it is not known. */
  time: number;
  /** It is the first of a run of messages by one speaker. */
  opens: boolean;
  parts: Part[];
}

/** Something that happened to the conversation, at the place where it happened. */
export interface Mark {
  kind: 'compaction' | 'break';
  line: number;
  text: string;
}

/** Messages beside the conversation. The user left a `rewound` branch, and damage cut off a `hidden` one. */
export interface Aside<Content> {
  kind: 'rewound' | 'hidden';
  line: number;
  text: string;
  content: Content;
}

export type Entry = Message | Mark | Aside<Iterable<Entry>>;

/** The lines of a transcript in the order of reading, with what falls between them. */
export type Outline = readonly (Line | Mark | Aside<readonly Line[]>)[];

/** A conversation for a person to read. Its lines are parsed as its entries are asked for, one at a time. */
export interface Transcript {
  title: string;
  /** Short facts for the heading. */
  details: readonly string[];
  entries: Iterable<Entry>;
}

/** How much a reader wants to see. */
export interface Detail {
  tools?: boolean | undefined;
  branches?: boolean | undefined;
}

export const SPEAKERS: Readonly<Record<Role, string>> = { user: 'User', assistant: 'Claude', summary: 'Summary' };

const isLine = (item: Outline[number]): item is Line => !('kind' in item);

/** By line and id, the result of each call. A parallel result may be written before its call. */
function pairsIn(lines: readonly Line[]) {
  const answers = new Map<Line, Map<unknown, Line>>();
  const paired = new Set<Block>();
  const waiting = { call: new Map<unknown, Block>(), result: new Map<unknown, Block>() };
  for (const block of lines.flatMap((line) => line.blocks)) {
    if (!block.id) continue;
    const isCall = block.type.endsWith('tool_use');
    const [own, others] = isCall ? [waiting.call, waiting.result] : [waiting.result, waiting.call];
    const other = others.get(block.id);
    if (!other) {
      own.set(block.id, block);
      continue;
    }
    others.delete(block.id);
    const [call, result] = isCall ? [block, other] : [other, block];
    answers.set(call.line, (answers.get(call.line) ?? new Map()).set(call.id, result.line));
    paired.add(result);
  }
  return { answers, paired };
}

function* entriesOf(outline: Outline): Generator<Entry> {
  const { answers, paired } = pairsIn(outline.filter(isLine));
  let read: { line: Line; parts: Part[] } | undefined;
  /** The lines of results in which the user spoke. */
  const spoken = new Set<Line>();
  const resultIn = (line: Line | undefined, id: unknown) => {
    if (line && read?.line !== line) read = { line, parts: partsOf(line.peek()) };
    if (read?.parts.some(({ kind }) => kind === 'text')) spoken.add(read.line);
    return line && read?.parts.find((part): part is ResultPart => part.kind === 'result' && part.id === id);
  };
  let speaker: Role | undefined;
  for (const item of outline) {
    if (!isLine(item)) {
      speaker = undefined;
      yield 'content' in item ? { ...item, content: entriesOf(item.content) } : item;
      continue;
    }
    if (item.blocks.every((block) => paired.has(block)) && item.subtype !== 'local_command' && !spoken.has(item))
      continue;
    const shownElsewhere = new Set(item.blocks.filter((block) => paired.has(block)).map(({ id }) => id));
    const parts = partsOf(item.peek()).filter((part) => part.kind !== 'result' || !shownElsewhere.has(part.id));
    if (!parts.length) continue;
    for (const part of parts)
      if (part.kind === 'call') part.result = resultIn(answers.get(item)?.get(part.id), part.id);
    const role = roleOf(item, parts, speaker);
    yield { kind: 'message', role, line: item.number, time: item.time, opens: role !== speaker, parts };
    speaker = role;
  }
}

/** The client's notes and stray results are sent in the user's role, but start no turn of the user's. */
export function roleOf(
  line: Pick<Line, 'type' | 'isSummary'>,
  parts: readonly Part[],
  speaker: Role | undefined,
): Role {
  if (line.isSummary) return 'summary';
  if (line.type === 'assistant') return 'assistant';
  const isSaid = parts.some(({ kind }) => kind === 'text' || kind === 'media');
  return !isSaid && speaker === 'assistant' ? speaker : 'user';
}

export const transcriptOf = (title: string, outline: Outline, details: readonly string[] = []): Transcript => ({
  title,
  details,
  entries: entriesOf(outline),
});
