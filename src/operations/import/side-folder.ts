import fs from 'node:fs';
import path from 'node:path';
import { fileId, type Standing } from '../../convert/chat/artifacts.ts';
import { fileMember } from '../../convert/input/member.ts';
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
  /** What the messages that it had not seen did to its fetched files. */
  standings?: ReadonlyMap<string, Standing>;
  /** Whether to go on listing a file that this input does not mention. */
  outlives(file: Kept): boolean;
}

const isSame = (a: Checksum, b: Checksum) => a.size === b.size && a.crc32 === b.crc32;
export const isReplay = ({ state }: Pick<Kept, 'state'>) => state === 'replayed' || state === 'stale';

/** Plans the files in a session's own folder. It never overwrites a file that was edited there, or a fetched one by a replay. */
export class SideFolder {
  readonly #paths = new UniquePaths();
  readonly #writes = new Map<string, Pick<Payload, 'read'> & { isDerived?: boolean }>();
  readonly #uploads = new Map<string, Kept>();
  /** Where each file lies that is to come from another session's folder. */
  readonly #lent = new Map<string, string>();

  constructor(readonly folder: string) {}

  readonly pathOf = (file: string) => path.join(this.folder, file);

  /** In an order that does not depend on which import brought them. */
  get uploads(): Kept[] {
    return [...this.#uploads.values()].sort((a, b) => (`${a.name}\n${a.file}` < `${b.name}\n${b.file}` ? -1 : 1));
  }

  get hasWrites(): boolean {
    return this.#writes.size > 0;
  }

  /** What is not on disk yet. Each is read only when it is asked for. */
  *files(): Generator<NamedFile> {
    for (const [name, { read, isDerived = false }] of this.#writes) yield { name, chunks: read(), isDerived };
  }

  /** Has these files of another session count as this folder's. Those that stay listed are copied. */
  borrow(folder: string, files: readonly Kept[]): void {
    for (const { file } of files) if (!this.#stats(file)) this.#lent.set(file, path.join(folder, file));
  }

  /** Goes on listing the uploads of an earlier import that are still there. */
  inheritUploads(uploads: readonly Kept[]): void {
    for (const upload of this.#withCopies(uploads.filter(({ file }) => this.#stats(file)?.isFile())))
      this.#uploads.set(upload.file, upload);
  }

  /** Its checksum names its folder, so that no import can put another file in its place. */
  keepUpload(name: string, payload: Payload): string {
    const file = `uploads/${payload.crc32.toString(16).padStart(8, '0')}/${safeName(name)}`;
    if (!this.#stats(file)) this.#writes.set(file, payload);
    const { size, crc32 } = payload;
    this.#uploads.set(file, {
      id: file,
      what: 'upload',
      name: name.toWellFormed(),
      file,
      state: 'original',
      size,
      crc32,
    });
    return this.pathOf(file);
  }

  /** The files that the folder will hold of these works, and the works of which it will hold nothing. */
  keep(root: string, works: readonly Work[], earlier: EarlierFiles): { kept: Kept[]; lost: Work[] } {
    const before = new Map(earlier.files.filter(({ file }) => this.#stats(file)?.isFile()).map((old) => [old.id, old]));
    for (const { file } of before.values()) this.#paths.reserve(file);
    const [kept, lost, superseded]: [Kept[], Work[], Kept[]] = [[], [], []];
    const standingOf = (old: Kept) => (old.id === fileId(old.name) && earlier.standings?.get(old.name)) || 'current';
    const aged = (old: Kept): Kept =>
      old.state === 'original' && standingOf(old) !== 'current' ? { ...old, state: 'outdated' } : old;
    for (const work of works) {
      const { id, what, name, state, payload } = work;
      const old = before.get(id);
      before.delete(id);
      const isStepDown = old && (old.state === 'original' || old.state === 'outdated') && state !== 'original';
      const isNewer = old && isReplay(work) && standingOf(old) === 'superseded';
      if (old && (!payload || (isStepDown && !isNewer))) kept.push(aged(old));
      else if (old && payload && isStepDown && state === 'replayed' && isSame(old, payload)) kept.push(old);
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
    const unmentioned = [...before.values()].filter(earlier.outlives).map(aged);
    return { kept: this.#withCopies([...kept, ...superseded, ...unmentioned]), lost };
  }

  /** Plans a copy of those that are borrowed. */
  #withCopies(files: Kept[]): Kept[] {
    for (const { file } of files) {
      const source = this.#lent.get(file);
      if (source && !this.#writes.has(file)) this.#writes.set(file, { read: fileMember(source).read });
    }
    return files;
  }

  #placeOf(file: string): string {
    return this.#lent.get(file) ?? this.pathOf(file);
  }

  #stats(file: string) {
    return ifExists(() => fs.lstatSync(this.#placeOf(file), { throwIfNoEntry: false }));
  }

  #holds(file: string, sum: Checksum): boolean {
    const stats = this.#stats(file);
    if (!stats?.isFile() || stats.size !== sum.size) return false;
    const open = new OpenFile(this.#placeOf(file));
    try {
      return isExactly(open, sum);
    } finally {
      open.close();
    }
  }
}
