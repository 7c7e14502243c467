import { isResult, isThinking } from '../record/api-blocks.ts';
import type { Block } from '../record/block.ts';
import type { Line } from '../record/line.ts';
import { type Pairing, pairCalls } from '../record/pairing.ts';
import type { Session } from './session.ts';

/** One reply, with the user lines up to the next. The first exchange of a session has no reply. */
export interface Exchange {
  reply: Line[];
  after: Line[];
}

/** A line of white space alone, which some models write before a tool call and the client leaves out. */
export const isSpacer = ({ type, blocks }: Line) =>
  type === 'assistant' &&
  blocks.length === 1 &&
  blocks.every((block) => block.type === 'text' && block.blank && block.length > 0);

/** Groups sent lines as the client merges them into messages: lines with one id join across the results between them. */
export function exchangesOf(sent: readonly Line[]): Exchange[] {
  let current: Exchange = { reply: [], after: [] };
  let isOpen = true;
  const exchanges = [current];
  for (const line of sent) {
    if (!line.isSpoken) continue;
    if (line.type === 'user') {
      isOpen = line.hasResult || (isOpen && current.after.length > 0);
      if (current.after.length) current.after.push(line);
      else current.after = [line];
    } else if (isOpen && current.reply.length && current.reply[0]?.messageId === line.messageId)
      current.reply.push(line);
    else {
      current = { reply: [line], after: [] };
      isOpen = true;
      exchanges.push(current);
    }
  }
  return exchanges;
}

function halvesOf({ reply, after }: Exchange): Block[] {
  const halves: Block[] = [];
  for (const line of reply)
    for (const block of line.blocks) if (block.type !== 'text' && !isThinking(block)) halves.push(block);
  // A call in a user's message is no call.
  for (const line of after) for (const block of line.blocks) if (isResult(block)) halves.push(block);
  return halves;
}

const pairSent = ({ exchanges }: Session) => pairCalls<Block>(exchanges.map(halvesOf), (block) => block);

/** The sent calls with their results. A turn is an index into `exchanges`. */
export const toolPairing = (session: Session): Pairing<Block> => session.derived(pairSent);

/** The last line on the path of a reply and its results. */
export function turnEnd(session: Session, { reply, after }: Exchange): Line | undefined {
  const placeOf = (line: Line) => session.nodeOf(line)?.index ?? 0;
  return [...reply, ...after.filter((line) => line.hasResult)]
    .filter((line) => session.nodeOf(line)?.isOnPath)
    .sort((a, b) => placeOf(a) - placeOf(b))
    .at(-1);
}
