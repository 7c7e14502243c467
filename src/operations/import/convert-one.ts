import type { Conversion, ConvertOptions } from '../../api.ts';
import { type ChatInput, ChatReader } from '../../convert/input/inputs.ts';
import { noChats, picked, survey } from '../../convert/input/select.ts';
import { spool } from '../../store/spool.ts';
import { Destination } from './destination.ts';
import { importChat } from './import-chat.ts';

export async function convertOne(input: ChatInput, options: ConvertOptions & { chat?: string }): Promise<Conversion> {
  const to = new Destination(options);
  const reader = new ChatReader(spool, options.filesDir);
  try {
    const surveyed = await survey(reader.read([input]), options.chat ? [options.chat] : []);
    const [entry] = picked(surveyed);
    if (!entry) throw noChats(surveyed);
    return await importChat(entry.raw, to, typeof input !== 'string' && !options.out);
  } finally {
    reader.close();
  }
}
