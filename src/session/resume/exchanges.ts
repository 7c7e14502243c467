import type { Line } from '../record/line.ts';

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
