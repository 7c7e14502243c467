import { convert } from '../../src/index.ts';
import { fixture, home, read, sentContent, write } from './harness.js';

export const FULL = fixture('chats/full/conversation.json');
export const EXPORT = fixture('chats/export/conversations.json');
export const tags = (count) => Array.from({ length: count }, (_, at) => `say-00${at + 1}`);
export const inMemory = (chat, options) => convert(Buffer.from(JSON.stringify(chat)), options);
export const fromDisk = (chat, options) => convert(write(home('chat.json'), chat), options);

/** All the text that a resume of an import sends. */
export const sentText = ({ path, output }) =>
  sentContent(output ?? read(path))
    .flat()
    .flatMap((block) => block.text ?? (block.source ? [] : JSON.stringify(block.input ?? block.content)))
    .join('\n');
/** The content of each stored file, by its path under the session's folder. */
export const storedBy = ({ stored, sessionId }) =>
  Object.fromEntries(stored.map(({ path }) => [path.split(sessionId)[1].slice(1).replaceAll('\\', '/'), read(path)]));
export const leftOutOf = ({ leftOut }) => {
  const counts = {};
  for (const { what, count } of leftOut) counts[what] = (counts[what] ?? 0) + count;
  return counts;
};
