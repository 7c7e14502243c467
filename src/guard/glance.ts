// What a hook can tell of a session without loading it.

import { readRange } from '../session/file/source.ts';
import { asObject, type JsonObject, parseRecord } from '../session/json.ts';
import type { Session } from '../session/resume/session.ts';
import { beginsAs, checksumOf } from '../store/checksum.ts';
import { stemOf } from '../store/layout.ts';
import type { OpenFile } from '../store/open-file.ts';
import type { Known, State } from './state.ts';

declare const VERSION: string;

/** Enough to reach past the request logs that the client writes after a reply. */
const TAIL_BYTES = 1024 * 1024;

/** Spares the next hook the check of a file that has no error. */
export function noteSound(file: OpenFile, { leaf }: Session, state: State): void {
  const sound = { ...checksumOf(file.whole), version: VERSION, leaf: leaf?.line.uuid };
  state.known.update(stemOf(file.path), { path: file.path, sound });
}

/** The file is as it was when it was found sound, but for the metadata that a client appends as it opens one. */
export function isKnownSound(file: OpenFile, sound: Known['sound']): boolean {
  if (sound?.version !== VERSION || file.size - sound.size > TAIL_BYTES || !beginsAs(file, sound)) return false;
  const added = readRange({ ...file.whole, start: sound.size }).toString();
  return added
    .split('\n')
    .filter(Boolean)
    .map(parseRecord)
    .every((record) => record && !record.uuid && (record.leafUuid ?? sound.leaf) === sound.leaf);
}

/** The last reply near the file's end. A recorded API error is one too. */
export function lastReplyIn(file: OpenFile): JsonObject | undefined {
  const tail = readRange({ ...file.whole, start: Math.max(0, file.size - TAIL_BYTES) });
  for (let stop = tail.length; stop > 0; ) {
    const at = tail.lastIndexOf('"type":"assistant"', stop);
    if (at < 0) break;
    const end = tail.indexOf(10, at);
    stop = tail.lastIndexOf(10, at);
    const record = parseRecord(tail.toString('utf8', stop + 1, end < 0 ? undefined : end));
    if (record?.type === 'assistant' && !record.isSidechain) return record;
  }
  return undefined;
}

/** How full the context was after a reply, by the API's count. */
export const tokensAfter = ({ message }: JsonObject) =>
  Object.entries(asObject(asObject(message)?.usage) ?? {})
    .filter(([key]) => /(input|output)_tokens$/.test(key))
    .reduce((sum, [, tokens]) => sum + (Number(tokens) || 0), 0);
