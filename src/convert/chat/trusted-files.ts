import path from 'node:path';

const { basename, dirname } = path.posix;

/** The shell's folder is seldom known, so a relative path may stand for any file or folder of that name. */
const mayBe = (given: string, known: string) => given === known || !given.startsWith('/') || !known.startsWith('/');

function placesOf(file: string): string[] {
  const places = [];
  for (let place = file; place !== dirname(place); place = dirname(place)) places.push(place);
  return places;
}

/** The replayed files that no command has put in doubt yet, by the paths that reach them. */
export class TrustedFiles<File extends { name: string }> {
  readonly #all = new Set<File>();
  /** By the name of each file and of each folder above it, then by its whole path. */
  readonly #byName = new Map<string, Map<string, Set<File>>>();

  get size(): number {
    return this.#all.size;
  }

  add(file: File): void {
    this.#all.add(file);
    for (const place of placesOf(file.name)) {
      const named = this.#byName.get(basename(place)) ?? new Map<string, Set<File>>();
      this.#byName.set(basename(place), named.set(place, (named.get(place) ?? new Set<File>()).add(file)));
    }
  }

  delete(file: File): void {
    this.#all.delete(file);
    for (const place of placesOf(file.name)) {
      const named = this.#byName.get(basename(place));
      if (named?.get(place)?.delete(file) && !named.get(place)?.size) named.delete(place);
    }
  }

  /** Those that a path names, or that lie under it. It may be a pattern. */
  reachedBy(given: string): File[] {
    const wild = given.search(/[*?[{]/);
    if (wild < 0) return this.#under(given);
    const folder = given.slice(0, given.lastIndexOf('/', wild) + 1);
    const ending =
      basename(given)
        .split(/[*?\]}]/)
        .at(-1) ?? '';
    const fits = ({ name }: File) => name.endsWith(ending) || name.includes(`${ending}/`);
    return [...this.#under(given), ...this.#under(folder).filter(fits)];
  }

  #under(given: string): File[] {
    const [name, place] = [basename(given), given.replace(/\/$/, '')];
    if (/^(\.{0,2}|~)$/.test(name)) return [...this.#all];
    return [...(this.#byName.get(name) ?? [])].flatMap(([known, files]) => (mayBe(place, known) ? [...files] : []));
  }
}
