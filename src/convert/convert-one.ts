import { Destination } from './destination.ts';
import { importChat } from './import-chat.ts';
import { type ChatInput, ChatReader } from './inputs.ts';
import type { ConvertOptions } from './options.ts';
import type { Conversion } from './results.ts';
import { noChats, picked, survey } from './select.ts';

export async function convertOne(input: ChatInput, options: ConvertOptions & { chat?: string }): Promise<Conversion> {
  const to = new Destination(options);
  const reader = new ChatReader(options.filesDir);
  try {
    const surveyed = await survey(reader.read([input]), options.chat ? [options.chat] : []);
    const [entry] = picked(surveyed);
    if (!entry) throw noChats(surveyed);
    return await importChat(entry.raw, to, typeof input !== 'string' && !options.out);
  } finally {
    reader.close();
  }
}
