import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ConvertOptions } from '../../api.ts';
import { type Chat, type FileFinder, parseChat } from '../../convert/chat/schema.ts';
import { findersOnDisk } from '../../convert/input/file-finders.ts';
import { fileMember } from '../../convert/input/member.ts';
import type { RawChat } from '../../convert/input/raw-chat.ts';
import { archivedWorks, archiveFiles, STALE_LIST } from '../../convert/output/archive.ts';
import { isOlder, mergeArchived } from '../../convert/output/archived-chat.ts';
import { readThrough } from '../../convert/output/payload.ts';
import { type Prepared, prepare } from '../../convert/output/prepare.ts';
import type { Work } from '../../convert/output/works.ts';
import { tryParse } from '../../session/json.ts';
import { Refusal } from '../../session/refusal.ts';
import { ifExists } from '../../store/failure.ts';
import { pathInside, writeInside } from '../../store/inside.ts';
import type { Placed } from './place.ts';

export interface Archived {
  folder: string;
  works: Work[];
  remarks: string[];
}

interface Import {
  raw: RawChat;
  prepared: Prepared;
  placed: Placed;
}

/** Where neither this input nor the archive has more than a replay of a file, the session may have fetched it. */
async function withFetchedEarlier(prepared: Prepared, { stored }: Placed): Promise<Prepared> {
  const fetched = new Map(
    stored.flatMap((file) =>
      file.what === 'file' && (file.state === 'original' || file.state === 'outdated') ? [[file.name, file]] : [],
    ),
  );
  const outputs: Work[] = [];
  for (const work of prepared.outputs) {
    const file = work.what === 'file' && !work.key ? fetched.get(work.name) : undefined;
    const payload = file && fs.existsSync(file.path) && (await readThrough(fileMember(file.path)));
    outputs.push(payload ? { ...work, state: file.state, problem: undefined, payload } : work);
  }
  return { ...prepared, outputs };
}

/** The archive as an input. Undefined where it is no longer one. */
async function readArchive(file: string, bytes: Buffer | undefined): Promise<Prepared | undefined> {
  try {
    const chat = bytes && parseChat(tryParse(bytes.toString().trim()));
    return chat && (await prepare(chat, findersOnDisk(async () => [])(file), { project: undefined }));
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

const fieldsOf = ({ fields }: Chat) => JSON.parse(JSON.stringify(fields));

/** An export, and no change to a session. It takes nothing away that an earlier one put there. */
export async function archive(
  root: string,
  { raw, prepared, placed }: Import,
  options: ConvertOptions,
): Promise<Archived> {
  const { id } = prepared.chat;
  const folder = path.join(root, id);
  const earlier = ifExists(() => fs.readFileSync(path.join(folder, 'conversation.json')));
  const before = await readArchive(path.join(folder, 'conversation.json'), earlier);
  if (before && isOlder(prepared.chat, before.chat))
    return { folder, works: [], remarks: ['The archive is newer than this input, and was left as it is.'] };

  let [whole, original] = [prepared, raw.bytes];
  if (before) {
    const { chat, files, renamed } = mergeArchived(prepared, before);
    // These move out of the way first, since this input has other files under their ids.
    for (const [name, { key, payload }] of options.dryRun ? [] : renamed)
      files.set(key, fileMember(await writeInside(root, `${id}/${name}`, payload.read())));
    const find: FileFinder = async (key) => (await raw.findFile(key)) ?? files.get(key);
    whole = await prepare(chat, find, { ...options, project: chat.cdce_project ? undefined : prepared.project });
    if (chat !== prepared.chat) {
      const isSame = isDeepStrictEqual(fieldsOf(chat), before.chat.fields);
      original = isSame && earlier ? earlier : Buffer.from(JSON.stringify(chat.fields));
    }
  }
  whole = await withFetchedEarlier(whole, placed);
  if (!options.dryRun) {
    fs.rmSync(pathInside(root, `${id}/${STALE_LIST}`), { force: true });
    for (const { name, chunks, isDerived } of archiveFiles(whole, { original, history: placed.history.lines, earlier }))
      await writeInside(root, `${id}/${name}`, chunks, isDerived);
  }
  return { folder, works: archivedWorks(whole), remarks: [] };
}
