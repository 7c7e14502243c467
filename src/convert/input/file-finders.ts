import fs from 'node:fs';
import path from 'node:path';
import { walk } from '../../store/find.ts';
import type { FileFinder } from '../chat/schema.ts';
import { fileMember, type Member } from './member.ts';

const OUTPUTS = 'outputs/';

/** Files by their ids, and a chat's outputs by their paths. */
type Listed = Promise<{ files: readonly Member[]; outputs?: ReadonlyMap<string, Member> }>;

/** Looks a key up among names, and never builds a path from it: it comes from the chat. */
function finderOf(list: () => Listed): FileFinder {
  let index: Map<string, Member> | undefined;
  return async (key) => {
    if (!index) {
      const { files, outputs = [] } = await list();
      // Previews are WebP, so any other file with the same uuid is the original, and comes later to win.
      const isOriginal = (member: Member) => Number(!member.name.endsWith('.webp'));
      const idOf = ({ name }: Member) => path.posix.basename(name).replace(/\..*/s, '').toLowerCase();
      index = new Map(files.toSorted((a, b) => isOriginal(a) - isOriginal(b)).map((member) => [idOf(member), member]));
      for (const [name, member] of outputs) index.set(OUTPUTS + name.normalize(), member);
    }
    return index.get(key.startsWith(OUTPUTS) ? key.normalize() : key.toLowerCase());
  };
}

const under = (folder: string, members: readonly Member[]) =>
  members.flatMap((member) =>
    member.name.startsWith(folder) ? [[member.name.slice(folder.length), member] as const] : [],
  );

export const noFiles: FileFinder = async () => undefined;

/** Only a chat that has a folder to itself can be sure that the outputs there are its own. */
const hasOwnFolder = (chatFile: string) => path.basename(chatFile) === 'conversation.json';

/** Gives the finder for each chat of a zip. */
export function findersIn(members: readonly Member[]): (chatFile: string) => FileFinder {
  const byId = finderOf(async () => ({ files: members }));
  return (chatFile) => {
    const folder = chatFile.replace(/[^/]*$/, OUTPUTS);
    const byPath = hasOwnFolder(chatFile)
      ? finderOf(async () => ({ files: [], outputs: new Map(under(folder, members)) }))
      : noFiles;
    return (key) => (key.startsWith(OUTPUTS) ? byPath : byId)(key);
  };
}

type OpenZip = (file: string) => Promise<Member[]>;

/** The files in a folder or a zip, which may be missing, by their paths in it. */
async function membersAt(place: string, openZip: OpenZip): Promise<Member[]> {
  if (!fs.existsSync(place)) return [];
  if (!fs.statSync(place).isDirectory()) return openZip(place);
  return walk(place, () => true).map((file) => fileMember(file, path.relative(place, file)));
}

export const finderBeside = (chatFile: string, openZip: OpenZip): FileFinder =>
  finderOf(async () => {
    const at = (name: string) => membersAt(path.join(path.dirname(chatFile), name), openZip);
    const outputs = hasOwnFolder(chatFile) ? await at('outputs') : [];
    return { files: [...(await at('chat-images.zip')), ...(await at('files'))], outputs: new Map(under('', outputs)) };
  });

/** For `--files-dir`, where an output may also lie under its own name. */
export const finderAt = (place: string, openZip: OpenZip): FileFinder =>
  finderOf(async () => {
    const files = await membersAt(place, openZip);
    return { files, outputs: new Map([...under('', files), ...under(OUTPUTS, files)]) };
  });
