// An import that is worked out ahead of its turn, maybe on another thread. It assumes the plainest case: a new chat, with
// no project, whose files are not in the input. Where that turns out wrong, the chat is imported in the usual way.

import fs from 'node:fs';
import type { Conversion, ConvertOptions } from '../../api.ts';
import { projectIdOf } from '../../convert/chat/schema.ts';
import type { Entry } from '../../convert/input/inputs.ts';
import { RawChat } from '../../convert/input/raw-chat.ts';
import { prepare } from '../../convert/output/prepare.ts';
import { MIB } from '../../session/limits.ts';
import { type Chunks, gathered } from '../../store/atomic.ts';
import { ChangedMeanwhile } from '../../store/open-file.ts';
import { shareOut } from '../share-out.ts';
import { compose } from './compose.ts';
import { Destination, type Slot } from './destination.ts';
import { conversionOf } from './import-chat.ts';
import { type Parcel, parcelOf, write } from './parcel.ts';

/** A larger chat is written as it is rendered, and never held whole. */
const LARGEST_BYTES = 4 * MIB;

interface Script {
  id: string;
  title: string;
  bytes: Uint8Array;
  containers: number;
}

export interface Rehearsal {
  conversion: Conversion;
  parcel: Parcel;
  /** The keys of the files that it took to be missing. */
  missed: string[];
}

const isFree = ({ path, twins }: Slot) => !twins.length && !fs.lstatSync(path, { throwIfNoEntry: false });

const held = async (chunks: Chunks) => [await gathered(chunks)];

export const rehearser =
  (options: ConvertOptions, to = new Destination(options)) =>
  async ({ id, title, bytes, containers }: Script): Promise<Rehearsal | undefined> => {
    const slot = to.slot(id, title, 1);
    if (!isFree(slot)) return undefined;
    const missed: string[] = [];
    const element = { bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), nested: [], containers };
    const { chat, findFile } = new RawChat(element, '', async (key) => void missed.push(key));
    if (chat.id !== id || projectIdOf(chat)) return undefined;
    const prepared = await prepare(chat, findFile, { ...options, project: undefined, json: bytes });
    const composed = await compose({ ...slot, title: prepared.title }, prepared, to);
    const { sideFiles, chunks, ...rest } = parcelOf(composed);
    const files = [];
    for (const file of sideFiles) files.push({ ...file, chunks: await held(file.chunks) });
    const parcel = { ...rest, chunks: await held(chunks), sideFiles: files };
    return { conversion: conversionOf({ ...composed, outcome: 'created' }, prepared, to), parcel, missed };
  };

/** The entries in their order. In a long run, most come with their rehearsal. */
export function withRehearsals(entries: AsyncIterable<Entry> | Entry[], to: Destination, bytesInAll: () => number) {
  return shareOut(entries, {
    name: 'import',
    settings: [to.options],
    work: rehearser(to.options, to),
    bytesInAll: () => (to.options.project || to.options.archive ? 0 : bytesInAll()),
    taskOf: (entry) =>
      entry.kind === 'chat' && entry.summary.bytes <= LARGEST_BYTES
        ? { ...entry.summary, bytes: entry.raw.bytes, containers: entry.raw.containers }
        : undefined,
    bytesOf: (entry) => (entry.kind === 'chat' ? entry.summary.bytes : 0),
  });
}

/** Writes what was rehearsed. Undefined where one of its assumptions does not hold. */
export async function perform(
  { conversion, parcel, missed }: Rehearsal,
  { findFile }: RawChat,
  to: Destination,
): Promise<Conversion | undefined> {
  const slot = to.slot(conversion.chat, conversion.title, 1);
  if (slot.path !== parcel.path || !isFree(slot)) return undefined;
  for (const key of missed) if (await findFile(key).catch(() => true)) return undefined;
  return write(parcel, to).then(
    () => conversion,
    (error) => (error instanceof ChangedMeanwhile ? undefined : Promise.reject(error)),
  );
}
