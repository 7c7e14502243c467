import fs from 'node:fs';
import path from 'node:path';
import { chunksOf } from '../../session/file/source.ts';
import { checksumOf, isExactly } from '../../store/checksum.ts';
import { realPath } from '../../store/layout.ts';
import { type OpenFile, statsOf, withFile } from '../../store/open-file.ts';
import { isTaken } from '../../store/relocate.ts';
import type { Transaction } from '../../store/transaction.ts';
import { INDEX, isIndex, joinIndexes, linksTo, linkTo } from './memory-index.ts';

/** A file or folder that is no session, such as `memory/`. */
export interface Cargo {
  from: string;
  to: string;
  /** Something that stays needs it too. */
  isCopy?: boolean | undefined;
}

const isSameFile = async (a: string, b: string) =>
  Boolean(statsOf(a)?.isFile() && statsOf(b)?.isFile()) &&
  withFile(a, (one) => withFile(b, (other) => one.size === other.size && isExactly(one, checksumOf(other.whole))));

/** Merges files with what is at their new place, and overwrites nothing. */
export class Merge {
  readonly remarks: string[] = [];
  readonly files: Cargo[] = [];
  /** What each place is to hold: a file as it is, or an index's text, as Latin-1 so that its bytes stay. */
  readonly #placed = new Map<string, Cargo & { text?: string }>();
  readonly #leaving = new Set<string>();
  readonly #folders: string[] = [];
  readonly #emptyFolders: string[] = [];

  static async plan(cargo: readonly Cargo[]): Promise<Merge> {
    const merge = new Merge();
    for (const one of cargo) merge.#collect(one);
    const renamed: Cargo[] = [];
    for (const file of merge.files.filter((one) => !isIndex(one))) renamed.push(...(await merge.#place(file)));
    for (const file of merge.files.filter(isIndex)) merge.#placeIndex(file, renamed);
    return merge;
  }

  #collect({ from, to, isCopy }: Cargo): void {
    if (realPath(from) === realPath(to)) return;
    const isLink = fs.lstatSync(from).isSymbolicLink();
    if (!statsOf(from)?.isDirectory() || (isLink && !isCopy && !isTaken(to))) {
      this.files.push({ from, to, isCopy });
      if (!isCopy) this.#leaving.add(from);
      return;
    }
    // What a link leads to is the user's own, perhaps a folder in a repository.
    const stays = isCopy || isLink;
    const names = fs.readdirSync(from).sort();
    for (const name of names) this.#collect({ from: path.join(from, name), to: path.join(to, name), isCopy: stays });
    if (!stays) (names.length ? this.#folders : this.#emptyFolders).push(from);
  }

  /** The file that a place will hold, as far as is planned. */
  #holder(place: string): string | undefined {
    return this.#placed.get(place)?.from ?? (isTaken(place) && !this.#leaving.has(place) ? place : undefined);
  }

  /** Returns the file where it needs another name. */
  async #place(file: Cargo): Promise<Cargo[]> {
    const { dir, name, ext } = path.parse(file.to);
    for (let [nth, to] = [1, file.to]; ; to = path.join(dir, `${name}-${++nth}${ext}`)) {
      const holder = this.#holder(to);
      if (holder && !(await isSameFile(holder, file.from))) continue;
      if (!holder) this.#placed.set(to, { ...file, to });
      if (nth === 1) return [];
      this.remarks.push(`${file.to} is another file, so the one that moves is named ${path.basename(to)}.`);
      return [{ ...file, to }];
    }
  }

  #placeIndex(file: Cargo, renamed: readonly Cargo[]): void {
    const read = (from: string) => fs.readFileSync(from, 'latin1');
    const original = read(file.from);
    const relinked = renamed.reduce((text, { from, to }) => {
      return text.replace(linksTo(from, file.from), () => linkTo(to, file.to));
    }, original);
    const holder = this.#holder(file.to);
    const own = this.#placed.get(file.to)?.text ?? (holder && read(holder));
    const text = own === undefined ? relinked : joinIndexes(own, relinked);
    if (text === own) return;
    this.#placed.set(file.to, { ...file, ...((holder || text !== original) && { text }) });
    if (!holder) return;
    const isLong = text.split('\n').length > INDEX.lines;
    this.remarks.push(
      `${file.to} holds both indexes${isLong ? `; the client reads its first ${INDEX.lines} lines, so shorten it` : ''}.`,
    );
  }

  /** `edit` may stage a change to a file that moves. */
  async stage(transaction: Transaction, edit: (file: string) => Promise<void>): Promise<void> {
    const left = new Set([...this.#leaving].filter((file) => !this.#placed.has(file)));
    for (const { from, to, text } of this.#placed.values()) {
      if (text === undefined && !isTaken(to) && left.delete(from)) {
        await edit(from);
        await transaction.move(from, to);
        continue;
      }
      const write = (replaces?: OpenFile) =>
        withFile(from, (source) =>
          transaction.write(to, text === undefined ? chunksOf(source.whole) : [Buffer.from(text, 'latin1')], {
            replaces,
            copyOf: source.stats,
            keepsTime: true,
          }),
        );
      await (isTaken(to) ? withFile(to, write) : write());
    }
    const filled = new Set([...this.#placed.keys()].map((file) => path.dirname(file)));
    for (const file of [...left, ...this.#emptyFolders.filter((folder) => !filled.has(folder))])
      await transaction.retire(file);
    if (this.#folders.length) await transaction.vacate(this.#folders);
  }
}
