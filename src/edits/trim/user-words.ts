import { plainText } from '../../session/text/readable.ts';
import { mayQuoteUser, userPassageIn } from '../../session/text/user-words.ts';
import type { Piece } from './pieces.ts';
import { originalOf } from './shelf.ts';

/** The passage of a tool result in which the user answered, refused or broke in. It is dialogue, and so is kept. */
export function userWordsIn(piece: Piece): string | undefined {
  const { block, call, line } = piece;
  if (block?.type !== 'tool_result') return undefined;
  const isAnswer = call?.request.block?.name === 'AskUserQuestion' && !block.isError;
  if (!isAnswer && !block.isError && !mayQuoteUser(line.text)) return undefined;
  const text = plainText(originalOf(piece).content);
  return isAnswer ? text : userPassageIn(text, Boolean(block.isError))?.[0];
}
