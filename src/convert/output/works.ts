import type { StoredFile } from '../../api.ts';
import { addTo } from '../../session/groups.ts';
import { type Artifact, type Fetched, fileId, finalText, standingsOf } from '../chat/artifacts.ts';
import type { Delivery } from '../chat/deliveries.ts';
import type { Project } from '../chat/project.ts';
import type { Chat, Message } from '../chat/schema.ts';
import { type Fetch, type Found, payloadOf } from './payload.ts';

/** A file to keep with the session: one that the chat produced, or a document of its project. */
export type Work = Pick<StoredFile, 'what' | 'name' | 'state'> & {
  /** The same in every import of the chat. */
  id: string;
  /** Its path among its kind. These come from the chat, and are not yet safe. */
  parts: string[];
  /** The id that it was found under. */
  key?: string | undefined;
} & Found;

const OUTPUTS = '/mnt/user-data/outputs/';

function partsOf(file: string): string[] {
  const parts = file.replace(/^\/(mnt\/user-data\/outputs|home\/claude)\//, '').split(/[\\/]/);
  const plain = parts.filter((part) => part.replaceAll('.', ''));
  return plain.length ? plain : ['unnamed'];
}

export const mayBeStale = ({ state }: Pick<Work, 'state'>) => state === 'stale' || state === 'outdated';

export function replayedWork(artifact: Artifact): Work {
  const { id, name, isFile, extension, mayBeStale, isMoved } = artifact;
  return {
    id,
    what: isFile ? 'file' : 'artifact',
    name,
    parts: isFile ? partsOf(name) : [name.toLowerCase().endsWith(`.${extension}`) ? name : `${name}.${extension}`],
    state: isMoved ? 'earlier' : mayBeStale ? 'stale' : 'replayed',
    payload: payloadOf(finalText(artifact)),
  };
}

/** Every version of one file that the input has, the last first. The sandbox has the final state. */
async function versionsOf(
  file: string,
  deliveries: Delivery[],
  saved: string | null | undefined,
  fetch: Fetch,
): Promise<Work[]> {
  const work = {
    id: fileId(file),
    what: 'file',
    name: file,
    parts: partsOf(file),
  } as const;
  const uuids = new Set(deliveries.toReversed().flatMap(({ uuid }) => uuid ?? []));
  const versions: Work[] = [];
  let problem: string | undefined;
  for (const key of [saved, `outputs/${work.parts.join('/')}`, ...uuids]) {
    const found = await fetch([key]);
    const { payload } = found;
    if (!payload) problem = problem?.startsWith('missing') === false ? problem : found.problem;
    if (!payload || versions.some((other) => other.payload?.crc32 === payload.crc32)) continue;
    const rank = versions.length
      ? ({ id: `${work.id}\n${key}`, state: 'earlier' } as const)
      : ({ state: 'original' } as const);
    versions.push({ ...work, ...rank, key: key ?? undefined, payload });
  }
  return versions.length ? versions : [{ ...work, state: 'original', problem: problem ?? '' } as const];
}

/** The standing of each file that an archive kept from a time when the chat was shorter. */
function standingsIn(chat: Chat, messages: readonly Message[], fetched: readonly (Work | undefined)[]) {
  const byLast = new Map<string, Fetched[]>();
  for (const work of fetched) {
    const last = work && chat.cdce_fetched_after?.[work.name];
    if (!work?.payload || !last) continue;
    const file = { name: work.name, crc32: work.payload.crc32 };
    addTo(byLast, last, file);
  }
  const seenUpTo = (last: string) => messages.findIndex(({ uuid }) => uuid === last) + 1;
  return new Map([...byLast].flatMap(([last, files]) => [...standingsOf(messages, seenUpTo(last), files)]));
}

/** The artifacts, the files that replies handed over and the sandbox's outputs. A fetched file beats a replayed one. */
export async function outputsOf(
  chat: Chat,
  messages: readonly Message[],
  artifacts: readonly Artifact[],
  deliveries: readonly Delivery[],
  fetch: Fetch,
): Promise<Work[]> {
  const saved = new Map(Object.entries(chat.cdce_outputs ?? {}));
  const replays = new Map(artifacts.map((artifact) => [artifact.id, artifact]));
  const written = artifacts
    .filter(({ isFile, isMoved, name }) => isFile && !isMoved && name.startsWith(OUTPUTS))
    .map(({ name }) => name);
  const files = new Map([...written, ...deliveries.map(({ path }) => path)].map((file) => [file, [] as Delivery[]]));
  for (const delivery of deliveries) files.get(delivery.path)?.push(delivery);
  for (const file of saved.keys()) if (file.startsWith(OUTPUTS) && !files.has(file)) files.set(file, []);

  const works = artifacts.filter(({ isFile }) => !isFile).map(replayedWork);
  const found = new Map<string, Work[]>();
  for (const [file, handedOver] of files) found.set(file, await versionsOf(file, handedOver, saved.get(file), fetch));
  const standings = standingsIn(
    chat,
    messages,
    Array.from(found.values(), ([last]) => last),
  );
  for (const [file, versions] of found) {
    const replay = replays.get(fileId(file));
    const [last, ...older] = versions;
    const standing = standings.get(file) ?? 'current';
    if (!last?.payload) works.push(...(replay ? [replayedWork(replay)] : versions));
    else if (replay && standing === 'superseded')
      works.push({ ...last, id: `${last.id}\n${last.key}`, state: 'earlier' }, replayedWork(replay), ...older);
    else works.push(standing === 'current' ? last : { ...last, state: 'outdated' }, ...older);
  }
  return works;
}

export async function documentsOf({ documents }: Project, fetch: Fetch): Promise<Work[]> {
  const works: Work[] = [];
  for (const [at, { uuid, name, content }] of documents.entries()) {
    const [id, what] = [`document:${uuid ?? `${at} ${name}`}`, 'project document'] as const;
    if (content === undefined)
      works.push({ id, what, name, parts: [name], state: 'original', key: uuid, ...(await fetch([uuid])) });
    else works.push({ id, what, name, parts: [asTextName(name)], state: 'original', payload: payloadOf(content) });
  }
  return works;
}

/** The name for the text that claude.ai drew from a file. */
export const asTextName = (name: string) =>
  /\.(pdf|docx?|xlsx?|pptx?|odt|rtf|epub)$/i.test(name) ? `${name}.txt` : name;
