import { asArray, asObject, isObject, mapStrings } from '../../session/json.ts';
import { isThinking, textBlock } from '../../session/record/api-blocks.ts';
import type { Line } from '../../session/record/line.ts';
import { contentOf, setContent } from '../../session/record/record.ts';
import { sumTokens } from '../../session/resume/sent.ts';
import { readableText } from '../../session/text/readable.ts';
import { number } from '../../session/text/words.ts';
import { piecesOf } from './pieces.ts';
import { rewritten } from './shortened.ts';

/** Lines that stay or go together: a prompt, or a reply with its tool results. */
type Group = Line[];

const SHORTEST_CLIP = 200;

function groupsOf(lines: readonly Line[]): Group[] {
  const groups: Group[] = [];
  for (const { line, block, isSeam } of piecesOf(lines)) {
    if (block?.index) continue;
    const group = groups.at(-1);
    const first = group?.[0];
    const opens = line.isReply
      ? !first?.isReply || line.messageId !== first.messageId
      : line.isPrompt && !first?.isPrompt;
    if (!group || (opens && isSeam)) groups.push([line]);
    else group.push(line);
  }
  return groups;
}

const clipText = (text: string, length: number) =>
  text.length <= length + SHORTEST_CLIP
    ? text
    : `${text.slice(0, length / 2)}\n\n[… ${number(text.length - length)} characters left out here; the transcript has them all …]\n\n${text.slice(-length / 2)}`.toWellFormed();

function clipBlock(block: unknown, length: number, keepMedia: boolean): unknown {
  if (!isObject(block) || isThinking(block)) return block;
  if (asObject(block.source)?.type === 'base64')
    return keepMedia ? block : textBlock(`[${block.type} left out to fit]`);
  if (block.type === 'tool_result' && Array.isArray(block.content)) {
    return { ...block, content: asArray(block.content).map((item) => clipBlock(item, length, keepMedia)) };
  }
  return mapStrings(block, (text) => clipText(text, length));
}

const withContent = (line: Line, change: (content: unknown[]) => unknown[]) =>
  rewritten(line, (record) => setContent(record, change(contentOf(record))));

/** The group with its long texts cut in the middle until it fits; empty where it cannot. */
export function clip(group: Group, room: number): Group {
  if (sumTokens(group) <= room) return group;
  const mediaTokens = group
    .flatMap((line) => line.blocks.flatMap((block) => [block, ...block.items]))
    .reduce((sum, block) => sum + (block.media?.tokens ?? 0), 0);
  for (let length = room * 5; length >= SHORTEST_CLIP; length = Math.floor(length * 0.7)) {
    const clipped = group.map((line) =>
      withContent(line, (content) => content.map((block) => clipBlock(block, length, mediaTokens < room / 2))),
    );
    if (sumTokens(clipped) <= room) return clipped;
  }
  return group.flatMap((line) => line.blocks).length > 1 ? clip(asOneText(group), room) : [];
}

/** Too many blocks to shorten one by one still make one text that can be. */
function asOneText(group: Group): Group {
  const blocks = group.flatMap((line) => contentOf(line.peek())).filter(isObject);
  const text = blocks.flatMap((block) => (isThinking(block) ? [] : readableText(block))).join('\n\n');
  return group.slice(0, 1).map((line) => withContent(line, () => [textBlock(text)]));
}

const isPromptGroup = (group: Group | undefined) => group?.[0]?.type === 'user';

/** The latest turns that fit in `room` tokens. A call always stays with its result, and a turn with its prompt. */
export function keptTail(lines: readonly Line[], room: number): Line[] {
  const groups = groupsOf(lines);
  let start = groups.length;
  let used = 0;
  // The last tenth is held back for the prompt of a turn that is kept only in part.
  for (; start > 0 && used + sumTokens(groups[start - 1] ?? []) <= room * 0.9; start--)
    used += sumTokens(groups[start - 1] ?? []);
  const kept = groups.slice(start);

  const firstPrompt = kept.findIndex(isPromptGroup);
  const wholeTurns = firstPrompt < 0 ? [] : kept.slice(firstPrompt).flat();
  if (sumTokens(wholeTurns) >= room / 4 || !start) return start ? wholeTurns : kept.flat();

  // What fits whole is too little to go on from, so the turn before it comes too, shortened.
  const next = groups[start - 1] ?? [];
  if (!isPromptGroup(next) && used < room / 4) {
    const shortened = clip(next, Math.floor(room * 0.75 - used));
    kept.unshift(shortened);
    used += sumTokens(shortened);
  }
  const prompt = groups.slice(0, start).findLast(isPromptGroup) ?? [];
  return [...clip(prompt, room - used), ...kept.flat()];
}
