import { crc32 } from 'node:zlib';
import { asString } from '../../session/json.ts';
import { decodeBase64 } from '../../session/record/media.ts';
import type { Checksum } from '../../store/checksum.ts';
import { describeFailure } from '../../store/failure.ts';
import type { Chat, ChatFile, FileFinder } from '../chat/schema.ts';

/** A file that has been read through once, so that it is known to be whole. */
export interface Payload extends ChatFile, Checksum {
  /** All of it, where it is in memory. */
  bytes?: Buffer | undefined;
}

/** A file, or the reason why there is none. */
export type Found = { payload: Payload; problem?: undefined } | { payload?: undefined; problem: string };

export const MISSING = 'missing from the input; `cdce grab` fetches files';

export function payloadOf(content: Buffer | string): Payload {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  return { size: bytes.length, crc32: crc32(bytes), bytes, read: () => [bytes] };
}

/** Says by a file's first bytes and its size whether to hold it in memory. */
export type Holds = (head: Buffer, size: number) => boolean;

export async function readThrough(file: ChatFile, holds?: Holds): Promise<Payload> {
  const payload: Payload = { size: 0, crc32: 0, read: () => file.read() };
  for await (const chunk of file.read()) {
    if (!payload.size && holds?.(chunk, file.size)) payload.bytes = Buffer.allocUnsafe(file.size);
    payload.bytes?.set(chunk, payload.size);
    payload.size += chunk.length;
    if (chunk.length) payload.crc32 = crc32(chunk, payload.crc32);
  }
  return payload;
}

/** Looks for a chat's file under each key in turn. One that cannot be read is left out, and does not fail the chat. */
export type Fetch = (keys: readonly (string | null | undefined)[], holds?: Holds) => Promise<Found>;

export const fetcherFor =
  (chat: Chat, find: FileFinder): Fetch =>
  async (keys, holds) => {
    try {
      for (const key of keys) {
        if (!key) continue;
        const embedded = asString(chat.cdce_files?.[key]);
        if (embedded !== undefined) return { payload: payloadOf(decodeBase64(embedded)) };
        const file = await find(key);
        if (file) return { payload: await readThrough(file, holds) };
      }
      return { problem: MISSING };
    } catch (error) {
      return { problem: describeFailure(error) };
    }
  };
