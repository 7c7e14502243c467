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
    const project = options.project ? reader.projects.named(options.project) : reader.projects.of(entry.raw.chat);
    const result = await importChat(entry.raw, to, { project, inMemory: typeof input !== 'string' && !options.out });
    const unread = surveyed.failures.map(({ origin, message }) => `Not read: ${origin}: ${message}`);
    return { ...result, remarks: [...result.remarks, ...unread] };
  } finally {
    reader.close();
  }
}
