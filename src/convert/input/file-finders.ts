import fs from 'node:fs';
import path from 'node:path';
import { walk } from '../../store/find.ts';
import type { FileFinder } from '../chat/schema.ts';
import { fileMember, type Member } from './member.ts';

const OUTPUTS = 'outputs/';

type List = () => Promise<readonly Member[]> | readonly Member[];
type OpenZip = (file: string) => Promise<Member[]>;

export const noFiles: FileFinder = async () => undefined;

/** Looks a key up among names, and never builds a path from it: it comes from the chat. */
function finderOf(list: List, keyOf: (name: string) => string): FileFinder {
  let index: Map<string, Member> | undefined;
  // Previews are WebP, so any other file with the same uuid is the original, and comes later to win.
  const isOriginal = (member: Member) => Number(!member.name.endsWith('.webp'));
  return async (key) => {
    index ??= new Map(
      (await list()).toSorted((a, b) => isOriginal(a) - isOriginal(b)).map((member) => [keyOf(member.name), member]),
    );
    return index.get(key);
  };
}

const byId = (list: List) => finderOf(list, (name) => path.posix.basename(name).replace(/\..*/s, '').toLowerCase());
const byPath = (list: List) => finderOf(list, (name) => name.normalize());

const either =
  (ids: FileFinder, paths: FileFinder): FileFinder =>
  (key) =>
    key.startsWith(OUTPUTS) ? paths(key.normalize()) : ids(key.toLowerCase());

/** Only a chat that has a folder to itself can be sure that the outputs there are its own. */
const hasOwnFolder = (chatFile: string) => path.basename(chatFile) === 'conversation.json';

/** The files in a zip or a folder, which may be missing, by their paths in it. Of its subfolders, only `outputs` counts. */
async function membersAt(place: string, openZip: OpenZip): Promise<Member[]> {
  if (!fs.existsSync(place)) return [];
  if (!fs.statSync(place).isDirectory()) return openZip(place);
  const files = walk(
    place,
    () => true,
    (name, parent) => parent !== place || `${name}/` === OUTPUTS,
  );
  return files.map((file) => fileMember(file, path.relative(place, file)));
}

/** Gives the finder for each chat of a zip. */
export function findersIn(members: readonly Member[]): (chatFile: string) => FileFinder {
  const [ids, paths] = [byId(() => members), byPath(() => members)];
  return (chatFile) =>
    either(ids, hasOwnFolder(chatFile) ? (key) => paths(chatFile.replace(/[^/]*$/, '').normalize() + key) : noFiles);
}

/** Gives the finder for each chat on disk. Those of one folder share its list of files. */
export function findersOnDisk(openZip: OpenZip): (chatFile: string) => FileFinder {
  let last: { folder: string; ids: FileFinder } | undefined;
  return (chatFile) => {
    const folder = path.dirname(chatFile);
    const at = (name: string) => membersAt(path.join(folder, name), openZip);
    if (last?.folder !== folder)
      last = { folder, ids: byId(async () => [...(await at('chat-images.zip')), ...(await at('files'))]) };
    return either(
      last.ids,
      hasOwnFolder(chatFile)
        ? byPath(async () => (await at('.')).filter(({ name }) => name.startsWith(OUTPUTS)))
        : noFiles,
    );
  };
}

/** For `--files-dir`, where an output may also lie under its bare name. */
export function finderAt(place: string, openZip: OpenZip): FileFinder {
  let members: Promise<Member[]> | undefined;
  const list = () => {
    members ??= membersAt(place, openZip);
    return members;
  };
  const paths = byPath(list);
  return either(byId(list), async (key) => (await paths(key)) ?? paths(key.slice(OUTPUTS.length)));
}
