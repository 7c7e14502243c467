import { preview } from '../../session/text/words.ts';
import { inOrder } from './branch.ts';
import { isHollow, wordsOf } from './content.ts';
import type { Chat } from './schema.ts';

export function titleOf(chat: Chat): string {
  const prompt = chat.name?.trim()
    ? undefined
    : inOrder(chat.messages).find((message) => message.isHuman && wordsOf(message).trim());
  return preview(chat.name ?? '', 200) || (prompt && preview(wordsOf(prompt))) || 'Untitled chat';
}

export const isShell = (chat: Chat) => chat.messages.every(isHollow);
