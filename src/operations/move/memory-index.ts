import fs from 'node:fs';
import path from 'node:path';
import { literal } from '../../session/search/query.ts';
import { count } from '../../session/text/words.ts';
import { withFile } from '../../store/open-file.ts';
import type { Relocation } from '../../store/schemas.ts';
import { filesUnder } from '../../store/scope.ts';
import type { Transaction } from '../../store/transaction.ts';

/** The client loads this many lines of it. */
export const INDEX = { name: 'MEMORY.md', lines: 200 };
const INDEX_ENTRY = /^\s*[-*] \[.*\]\(.*\)/;

export const isIndex = ({ to }: { to: string }) => path.basename(to) === INDEX.name;

/** Both indexes, with no entry twice. */
export function joinIndexes(own: string, other: string): string {
  if (`\n${own}\n`.includes(`\n${other.trimEnd()}\n`)) return own;
  const known = new Set(own.split('\n').map((line) => line.trim()));
  const added = other.split('\n').filter((line) => !(INDEX_ENTRY.test(line) && known.has(line.trim())));
  return own + (own && !own.endsWith('\n') ? '\n' : '') + added.join('\n');
}

/** How an index names a file, as Latin-1. */
export const linkTo = (target: string, index: string) =>
  Buffer.from(path.relative(path.dirname(index), target).replaceAll(path.sep, '/')).toString('latin1');

export const linksTo = (target: string, index: string) =>
  new RegExp(`(?<=^|[\\s([\`]|\\(\\./)${literal(linkTo(target, index))}(?![\\w-])`, 'g');

/**
 * Takes an index back, but for the entries of memories that stay behind, which become the index there. Returns what to
 * tell the user.
 */
export async function moveIndexBack(
  { from, to }: Relocation,
  leaving: ReadonlySet<string>,
  transaction: Transaction | undefined,
): Promise<string[]> {
  const files = filesUnder(path.dirname(from)).filter((file) => file !== from);
  const [staying, going] = [files.filter((file) => !leaving.has(file)), files.filter((file) => leaving.has(file))];
  const namesAny = (memories: string[]) => {
    const links = memories.map((memory) => linksTo(memory, from));
    return (line: string) => links.some((link) => line.search(link) >= 0);
  };
  const [stays, goes] = [namesAny(staying), namesAny(going)];
  const lines = staying.length ? fs.readFileSync(from, 'latin1').split(/(?<=\n)/) : [];
  const kept = lines.filter(stays);
  if (!kept.length) {
    await transaction?.move(from, to);
    return [];
  }
  const bytesOf = (some: string[]) => [Buffer.from(some.join(''), 'latin1')];
  await withFile(from, async (file) => {
    await transaction?.write(to, bytesOf(lines.filter((line) => goes(line) || !stays(line))), { copyOf: file.stats });
    await transaction?.write(from, bytesOf(kept), { replaces: file });
  });
  const entries = count(kept.length, 'entry', 'entries');
  return [
    `The memories that did not come with the move stay in ${path.dirname(from)}, with ${entries} in its ${INDEX.name}.`,
  ];
}
