import { plainText } from '../../session/text/readable.ts';
import type { Piece } from './pieces.ts';
import { originalOf } from './shelf.ts';

/** The reason that was given with a refusal, and a prompt that older clients put at the end of a result. */
const REASON = /\bthe user (?:said|provided[^:\n]*):[\s\S]*/i;
const INTERJECTION = /<system-reminder>\s*The user sent [\s\S]*<\/system-reminder>\s*$/;

/** The passage of a tool result in which the user answered, refused or broke in. It is dialogue, and so is kept. */
export function userWordsIn(piece: Piece): string | undefined {
  const { block, call, line } = piece;
  if (block?.type !== 'tool_result') return undefined;
  const isAnswer = call?.request.block?.name === 'AskUserQuestion' && !block.isError;
  if (!isAnswer && !block.isError && !line.text.includes('The user sent ')) return undefined;
  const text = plainText(originalOf(piece).content);
  if (isAnswer) return text;
  if (block.isError && text.startsWith('The user ')) return REASON.exec(text)?.[0];
  return INTERJECTION.exec(text.slice(Math.max(0, text.lastIndexOf('<system-reminder>'))))?.[0];
}
