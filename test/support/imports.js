import { convert } from '../../src/index.ts';
import { fixture, home, write } from './harness.js';

export const FULL = fixture('chats/full/conversation.json');
export const EXPORT = fixture('chats/export/conversations.json');
export const tags = (count) => Array.from({ length: count }, (_, at) => `say-00${at + 1}`);
export const inMemory = (chat, options) => convert(Buffer.from(JSON.stringify(chat)), options);
export const fromDisk = (chat, options) => convert(write(home('chat.json'), chat), options);
