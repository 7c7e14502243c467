import fs from 'node:fs';
import path from 'node:path';
import type { StoredFile } from '../../api.ts';
import type { Kept } from '../../convert/output/briefings.ts';
import type { Payload } from '../../convert/output/payload.ts';
import { UniquePaths } from '../../convert/output/unique-paths.ts';
import type { Work } from '../../convert/output/works.ts';
import { type Checksum, isExactly } from '../../store/checksum.ts';
import { ifExists } from '../../store/failure.ts';
import { type NamedFile, safeName } from '../../store/inside.ts';
import { OpenFile } from '../../store/open-file.ts';

/** What an earlier import kept of one kind. */
export interface EarlierFiles {
  files: readonly Kept[];
  /** Whether it had seen a message. */
  knows(message: string): boolean;
  /** Whether to go on listing a file that this input does not mention. */
  outlives(file: Kept): boolean;
}

const isSame = (a: Checksum, b: Checksum) => a.size === b.size && a.crc32 === b.crc32;
const isReplay = ({ state }: Pick<Kept, 'state'>) => state === 'replayed' || state === 'stale';

/** Plans the files in a session's own folder. It never overwrites a file that was edited there, or a fetched one by a replay. */
export class SideFolder {
  readonly #paths = new UniquePaths();
  readonly #writes = new Map<string, Payload & { isDerived?: boolean }>();
  readonly #uploads = new Map<string, StoredFile>();

  constructor(readonly folder: string) {}

  readonly pathOf = (file: string) => path.join(this.folder, file);

  get uploads(): StoredFile[] {
    return [...this.#uploads.values()];
  }

  get hasWrites(): boolean {
    return this.#writes.size > 0;
  }

  /** What is not on disk yet. Each is read only when it is asked for. */
  *files(): Generator<NamedFile> {
    for (const [name, { read, isDerived = false }] of this.#writes) yield { name, chunks: read(), isDerived };
  }

  /** Its checksum names its folder, so that no import can put another file in its place. */
  keepUpload(name: string, payload: Payload): string {
    const file = `uploads/${payload.crc32.toString(16).padStart(8, '0')}/${safeName(name)}`;
    if (!this.#stats(file)) this.#writes.set(file, payload);
    this.#uploads.set(file, { what: 'upload', name, path: this.pathOf(file), bytes: payload.size, state: 'original' });
    return this.pathOf(file);
  }

  /** The files that the folder will hold of these works, and the works of which it will hold nothing. */
  keep(root: string, works: readonly Work[], earlier: EarlierFiles): { kept: Kept[]; lost: Work[] } {
    const before = new Map(earlier.files.filter(({ file }) => this.#stats(file)?.isFile()).map((old) => [old.id, old]));
    for (const { file } of before.values()) this.#paths.reserve(file);
    const [kept, lost, superseded]: [Kept[], Work[], Kept[]] = [[], [], []];
    for (const work of works) {
      const { id, what, name, state, payload, message = '' } = work;
      const old = before.get(id);
      before.delete(id);
      const isStepDown = old && isReplay(work) && !isReplay(old);
      if (old && (!payload || (isStepDown && (earlier.knows(message) || isSame(old, payload))))) kept.push(old);
      else if (!payload) lost.push(work);
      else if (old && isSame(old, payload)) kept.push({ ...old, name, state });
      else {
        const isReplaceable = old && !isStepDown && this.#holds(old.file, old);
        if (old && !isReplaceable) superseded.push({ ...old, id: `${id}\n${old.file}`, state: 'earlier' });
        const isFree = (file: string) => !this.#stats(file) || this.#holds(file, payload);
        const file = isReplaceable ? old.file : this.#paths.take([root, ...work.parts], isFree);
        if (isReplaceable || !this.#stats(file))
          this.#writes.set(file, { ...payload, isDerived: isReplay(work) && !old });
        kept.push({ id, what, name: name.toWellFormed(), file, state, size: payload.size, crc32: payload.crc32 });
      }
    }
    return { kept: [...kept, ...superseded, ...[...before.values()].filter(earlier.outlives)], lost };
  }

  #stats(file: string) {
    return ifExists(() => fs.lstatSync(this.pathOf(file), { throwIfNoEntry: false }));
  }

  #holds(file: string, sum: Checksum): boolean {
    const stats = this.#stats(file);
    if (!stats?.isFile() || stats.size !== sum.size) return false;
    const open = new OpenFile(this.pathOf(file));
    try {
      return isExactly(open, sum);
    } finally {
      open.close();
    }
  }
}
