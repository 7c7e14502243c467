import path from 'node:path';
import { safeName } from '../../store/inside.ts';

const MOST_FOLDERS = 8;
/** With the session's folder before it, a path stays under the 1,024 bytes of macOS. */
const LONGEST_PATH_BYTES = 400;

/** Some file systems ignore case, and how an accent is encoded. */
const folded = (name: string) => name.normalize('NFC').toUpperCase().toLowerCase();

/** Hands out relative paths that are safe on every system, and numbers one that is taken by a file or a folder. */
export class UniquePaths {
  readonly #files = new Set<string>();
  /** Each folder as it was first spelled. */
  readonly #folders = new Map<string, string>();
  readonly #lastCopy = new Map<string, number>();

  /** `parts` come from the chat. The first is cdce's own folder. */
  take([root = '', ...parts]: readonly string[], isFree: (file: string) => boolean = () => true): string {
    const safe = parts.slice(-MOST_FOLDERS).map(safeName);
    while (Buffer.byteLength(safe.join('/')) > LONGEST_PATH_BYTES) safe.shift();
    let taken = root;
    for (const [at, part] of safe.entries()) {
      const isLast = at === safe.length - 1;
      const { name, ext } = path.posix.parse(part);
      const clashes = (candidate: string) =>
        this.#files.has(folded(candidate)) || (isLast && (this.#folders.has(folded(candidate)) || !isFree(candidate)));
      let next = `${taken}/${part}`;
      const wanted = folded(next);
      let copy = (isLast && this.#lastCopy.get(wanted)) || 1;
      while (clashes(next)) next = `${taken}/${name}-${++copy}${ext}`;
      if (isLast) this.#lastCopy.set(wanted, copy);
      taken = this.#folders.get(folded(next)) ?? next;
    }
    this.reserve(taken);
    return taken;
  }

  reserve(file: string): void {
    this.#files.add(folded(file));
    for (let at = file.indexOf('/'); at > 0; at = file.indexOf('/', at + 1))
      this.#folders.set(folded(file.slice(0, at)), file.slice(0, at));
  }
}
