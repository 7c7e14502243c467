import fs from 'node:fs';
import path from 'node:path';
import type { FileFinder } from '../chat/schema.ts';
import { fileMember, type Member, readWhole } from './member.ts';

/** Looks a uuid up among names, and never builds a path from it: it comes from the chat. */
export function finderIn(list: () => Promise<Member[]> | Member[]): FileFinder {
  let byUuid: Map<string, Member> | undefined;
  return async (uuid) => {
    // Previews are WebP, so any other file with the same uuid is the original, and comes later to win.
    const isOriginal = (member: Member) => Number(!member.name.endsWith('.webp'));
    byUuid ??= new Map(
      (await list())
        .toSorted((a, b) => isOriginal(a) - isOriginal(b))
        .map((member) => [path.posix.parse(member.name).name.toLowerCase(), member]),
    );
    const member = byUuid.get(uuid.toLowerCase());
    return member && readWhole(member);
  };
}

/** Finds files in folders and zips, of which any may be missing. */
export const finderAt = (places: readonly string[], openZip: (file: string) => Promise<Member[]>): FileFinder =>
  finderIn(async () => {
    const members: Member[] = [];
    for (const place of places.filter((candidate) => fs.existsSync(candidate))) {
      const names = fs.statSync(place).isDirectory()
        ? fs.readdirSync(place, { withFileTypes: true }).filter((entry) => !entry.isDirectory())
        : undefined;
      for (const member of names?.map(({ name }) => fileMember(path.join(place, name))) ?? (await openZip(place)))
        members.push(member);
    }
    return members;
  });
