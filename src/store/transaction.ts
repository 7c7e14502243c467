import fs from 'node:fs';
import path from 'node:path';
import { assertFreeFor, type Chunks, stage, syncFolders, syncToDisk, temporaryFor } from './atomic.ts';
import { Backups, newRecordFolder, recordFile } from './backups.ts';
import { type Checksum, checksumOf, isExactly } from './checksum.ts';
import { assertReady, finish, takeSteps } from './commit.ts';
import type { Journal } from './journal.ts';
import { isAgentFile, realEntry, realPath, sessionFileOf } from './layout.ts';
import { once } from './once.ts';
import { assertNotOpen } from './open-clients.ts';
import { assertUnchanged, type OpenFile } from './open-file.ts';
import { applyPatch } from './patches.ts';
import { expiredBy } from './prune.ts';
import { lockSettled, type Store, settle } from './recover.ts';
import { assertVacant, placeAfter } from './relocate.ts';
import type { Format2, Patch, Plan, Relocation, Write } from './schemas.ts';
import { holdSignals } from './signals.ts';

export interface TransactionOptions extends Store {
  command: string;
  /** With false, the backups go as soon as the change is made, and it gets no undo record. */
  isUndoable?: boolean | undefined;
}

export interface FileOptions {
  /** The session, or subagent's file, that this file is or belongs to. `undo` finds the change by it. */
  session?: string | undefined;
  /** The file that is replaced, as it was read. Without it, the place has to be free. */
  replaces?: OpenFile | undefined;
  /** The file keeps its modification time, and so its turn for `claude -c` and for the client's cleanup. */
  keepsTime?: boolean | undefined;
  /** For a copy, the file whose mode and time it takes. */
  copyOf?: fs.Stats | undefined;
  /** It can be made again from its source: it is not synced, and is by itself no reason for an undo record. */
  isDerived?: boolean | undefined;
  /** Checksums that the caller knows already. */
  before?: Checksum | undefined;
  after?: Checksum | undefined;
}

/** The old file itself becomes the backup, where nothing else can reach it and the file system allows. */
async function backUp(file: OpenFile, real: string, backup: string): Promise<void> {
  const { nlink, uid } = file.stats;
  const copy = async () => {
    await fs.promises.copyFile(real, backup, fs.constants.COPYFILE_FICLONE);
    await fs.promises.chmod(backup, 0o600);
  };
  if (nlink === 1 && uid === (process.getuid?.() ?? uid)) await fs.promises.link(real, backup).catch(copy);
  else await copy();
  await syncToDisk(backup, process.platform === 'win32' ? 'r+' : 'r');
}

/** Side files land first and sessions last, so that a session never names a file that is not there yet. */
const turnOf = ({ isSession, path: file }: Write) => (isSession ? (isAgentFile(file) ? 1 : 2) : 0);

/** One change to any number of files. Nothing is touched until all of it is staged; an unused one touches nothing at all. */
export class Transaction {
  readonly #writes: Write[] = [];
  readonly #moves: Relocation[] = [];
  readonly #removals: Relocation[] = [];
  readonly #patches: Patch[] = [];
  readonly #drops: string[] = [];
  readonly #emptied: string[] = [];
  readonly #vacated: NonNullable<Format2['vacated']> = [];
  readonly #projects = new Set<string>();
  readonly #sessions = new Map<string, Format2['sessions'][number]>();
  /** No client may have these open. */
  readonly #guarded = new Set<string>();
  /** A session may have hundreds of side files. */
  readonly #placeOf = once((session) => ({ real: realPath(session), entry: realEntry(session) }));
  #journal: Journal | undefined;
  #backups: { folder: string; time: string } | undefined;
  #signals: ReturnType<typeof holdSignals> | undefined;
  #failure: { error: unknown } | undefined;
  #needsRecord = false;
  #isDurable = false;

  private constructor(readonly options: TransactionOptions) {}

  /** Commits what `stageAll` stages, or if anything fails, nothing. */
  static async run<T>(options: TransactionOptions, stageAll: (transaction: Transaction) => Promise<T>): Promise<T> {
    const transaction = new Transaction(options);
    try {
      const result = await stageAll(transaction);
      await transaction.#commit();
      return result;
    } catch (error) {
      await transaction.#close((journal) => settle(journal, options));
      throw error;
    } finally {
      await transaction.#signals?.release();
    }
  }

  get isLocked(): boolean {
    return Boolean(this.#journal);
  }

  /** Takes the lock, as the first thing that is staged does anyway. */
  async lock(): Promise<Journal> {
    if (this.#journal) return this.#journal;
    this.#signals ??= holdSignals();
    this.#journal = (await lockSettled(this.options, this.#signals.assertNone)).journal;
    this.#journal.note({ command: this.options.command });
    return this.#journal;
  }

  /** Refuses, and calls the whole change off, unless these sessions are closed and `file` is still as it was read. */
  claim(sessions: readonly string[], file?: OpenFile): Promise<void> {
    return this.#staging(async () => {
      const names = sessions.filter((name) => !this.#guarded.has(name)).flatMap((name) => [name, realPath(name)]);
      assertNotOpen(names, this.options.configDir);
      for (const name of names) this.#guarded.add(name);
      await this.lock();
      if (file) assertUnchanged(file.path, file.stats);
    });
  }

  /** Stages a file's new bytes. Returns the path of its backup, if it gets one. */
  write(target: string, chunks: Chunks, options: FileOptions = {}): Promise<string | undefined> {
    const { session, replaces, keepsTime, isDerived } = options;
    return this.#staging(async () => {
      const isSession = target === session;
      await this.claim(isSession && replaces ? [session] : [], replaces);
      const journal = await this.lock();
      const real = realPath(target);
      const temporary = temporaryFor(real);
      this.#makeFolders([path.dirname(real)], isSession ? undefined : 0o700);
      journal.note({ scraps: [temporary] });
      const backup = replaces && this.#nextBackup();
      // A copy runs on another thread while the new file is written.
      const backedUp = replaces && backup ? backUp(replaces, real, backup) : undefined;
      const hasStopped = backedUp?.catch(() => {});
      let { before } = options;
      const after = await stage(temporary, chunks, {
        like: replaces?.stats ?? options.copyOf,
        mtimeMs: keepsTime ? (replaces?.stats ?? options.copyOf)?.mtimeMs : undefined,
        isDerived: isDerived && !replaces,
        checksum: options.after,
        meanwhile() {
          before ??= replaces && checksumOf(replaces.whole);
        },
      }).finally(() => hasStopped);
      await backedUp;
      if (replaces && backup && !isSession && isExactly(replaces, after)) {
        for (const file of [temporary, backup]) fs.rmSync(file);
        return undefined;
      }
      if (!replaces) await assertFreeFor(target, after);
      const stats = replaces && { ino: replaces.stats.ino, size: replaces.size, mtimeMs: replaces.stats.mtimeMs };
      this.#writes.push({ path: real, isSession, before, after, backup, temporary, stats });
      if (session) this.#count(session, before?.size ?? 0);
      this.#needsRecord ||= Boolean(replaces) && !isDerived;
      this.#isDurable ||= Boolean(replaces) || !isDerived;
      return backup;
    });
  }

  /** Stages the move of a file or folder, which `undo` finds by `session`. Moves come after all writes, in the order given. */
  move(from: string, to: string, session?: string): Promise<void> {
    return this.#staging(async () => {
      assertVacant(to);
      await this.claim(session ? [session] : []);
      const move = { from: realEntry(from), to: realEntry(to) };
      this.#makeFolderLike(path.dirname(move.to), path.dirname(move.from));
      this.#moves.push(move);
      if (session) this.#count(session, 0);
      this.#needsRecord = this.#isDurable = true;
    });
  }

  /** Stages the move of a file that is no longer needed into the change's backups, from where `undo` brings it back. */
  async retire(file: string): Promise<void> {
    await this.#staging(() => this.lock());
    const name = `retired-${this.#moves.length}${path.extname(file).replace('.jsonl', '.bak')}`;
    await this.move(file, path.join(this.#backupFolder().folder, name));
  }

  /** Stages a change to a file that running clients write too. */
  patch(patch: Patch): Promise<void> {
    return this.#staging(async () => {
      await this.lock();
      this.#patches.push(patch);
      this.#needsRecord = this.#isDurable = true;
    });
  }

  /** Has `undo` find the change by a path that it does not itself write or move. */
  fileUnder(session: string): void {
    this.#count(session, 0);
    this.#needsRecord = true;
  }

  /** Has `undo` find the change by the paths of these projects. */
  concerns(projects: readonly string[]): void {
    for (const project of projects) this.#projects.add(project);
  }

  /** Has folders deleted that the change leaves empty, and notes their permissions for `undo`. */
  async vacate(folders: readonly string[]): Promise<void> {
    for (const folder of folders)
      this.#vacated.push({ path: realPath(folder), mode: fs.statSync(folder).mode & 0o7777 });
    await this.drop([], folders);
  }

  /** Makes a folder again, unless it is there. */
  restoreFolder(folder: string, mode: number): Promise<void> {
    return this.#staging(async () => {
      await this.lock();
      if (fs.existsSync(folder)) return;
      this.#makeFolders([folder], 0o700);
      fs.chmodSync(folder, mode | 0o700);
    });
  }

  /** Stages a symbolic link to `target`, for a change that is not undoable. */
  link(target: string, place: string): Promise<void> {
    return this.#staging(async () => {
      const [journal, temporary] = [await this.lock(), temporaryFor(place)];
      this.#makeFolders([path.dirname(place)]);
      journal.note({ scraps: [temporary] });
      fs.symlinkSync(target, temporary);
      this.#moves.push({ from: temporary, to: place });
    });
  }

  /** Stages the deletion of a file, for a change that is not undoable. */
  remove(file: string): Promise<void> {
    return this.#staging(async () => {
      await this.lock();
      this.#removals.push({ from: file, to: this.#nextBackup() });
      this.#isDurable = true;
    });
  }

  /** Has backups and undo records deleted once the change is made, and `folders` if they are empty by then. */
  async drop(files: readonly string[], folders: readonly string[] = []): Promise<void> {
    await this.lock();
    for (const file of files) this.#drops.push(file);
    for (const folder of [...folders, ...new Set(files.map((file) => path.dirname(file)))]) this.#emptied.push(folder);
  }

  /** A caller may go on after a failure, but the change may not. */
  async #staging<T>(action: () => Promise<T>): Promise<T> {
    try {
      if (this.#failure) throw this.#failure.error;
      this.#signals?.assertNone();
      return await action();
    } catch (error) {
      this.#failure ??= { error };
      throw error;
    }
  }

  #count(file: string, bytes: number): void {
    const { real, entry } = this.#placeOf(sessionFileOf(file));
    const session = this.#sessions.get(real) ?? { path: real, bytes: 0 };
    this.#sessions.set(real, { ...session, bytes: session.bytes + bytes, ...(entry !== real && { link: entry }) });
  }

  #makeFolders(wanted: readonly string[], mode?: number): void {
    const missing = (folder: string): string[] =>
      fs.existsSync(folder) || folder === path.dirname(folder) ? [] : [...missing(path.dirname(folder)), folder];
    const folders = [...new Set(wanted.flatMap(missing))];
    if (folders.length) this.#journal?.note({ folders });
    for (const folder of folders) fs.mkdirSync(folder, { recursive: true, mode });
  }

  /** What moves is no more open to others than it was. */
  #makeFolderLike(folder: string, model: string): void {
    if (fs.existsSync(folder) || folder === path.dirname(folder)) return;
    this.#makeFolderLike(path.dirname(folder), path.dirname(model));
    this.#makeFolders([folder], (fs.statSync(model).mode & 0o777) | 0o700);
  }

  #backupFolder() {
    if (this.#backups) return this.#backups;
    this.#backups = newRecordFolder(this.options.configDir, this.options.command);
    this.#journal?.note({ backups: this.#backups.folder });
    fs.mkdirSync(this.#backups.folder, { recursive: true, mode: 0o700 });
    return this.#backups;
  }

  #nextBackup(): string {
    return path.join(this.#backupFolder().folder, `${this.#writes.length + this.#removals.length + 1}.bak`);
  }

  /** Writes the undo record and each session's pointer to it, and has what they push out of the policy dropped. */
  async #record(journal: Journal): Promise<string[]> {
    const { folder, time } = this.#backupFolder();
    const record: Format2 = {
      format: 2,
      command: this.options.command,
      time,
      sessions: [...this.#sessions.values()],
      files: this.#writes.map(({ path: file, isSession, before, after, backup }) => {
        return { path: file, isSession, before, after, backup: backup && path.basename(backup) };
      }),
      moves: this.#moves,
      ...(this.#patches.length > 0 && { patches: this.#patches }),
      folders: journal.all('folders').flat(),
      ...(this.#projects.size > 0 && { vacated: this.#vacated, projects: [...this.#projects] }),
    };
    const backups = new Backups(this.options.configDir);
    const placeOf = placeAfter(this.#moves);
    const places = record.sessions.flatMap((session) => [...new Set([session.path, placeOf(session.path)])]);
    const pointers = places.map((session) => backups.nextPointer(session, folder));
    const sessions = record.sessions.map((session) => ({ ...session, path: placeOf(session.path) }));
    await this.drop(expiredBy(backups, sessions));
    const folders = pointers.map((pointer) => path.dirname(pointer));
    this.#makeFolders(folders, 0o700);
    journal.note({ scraps: [...pointers, recordFile(folder)] });
    await stage(recordFile(folder), [Buffer.from(`${JSON.stringify(record)}\n`)]);
    for (const pointer of pointers) fs.writeFileSync(pointer, '', { mode: 0o600 });
    return folders;
  }

  async #commit(): Promise<void> {
    if (this.#failure) throw this.#failure.error;
    const journal = this.#journal;
    if (!journal) return;
    const isRecorded = this.#needsRecord && this.options.isUndoable !== false;
    const folders = isRecorded ? await this.#record(journal) : [];
    const backups = this.#backups ? [this.#backups.folder] : [];
    const steps = [...this.#removals, ...this.#writes.sort((a, b) => turnOf(a) - turnOf(b)), ...this.#moves];
    const patches = this.#patches.map((patch) => ({ ...patch, temporary: temporaryFor(realPath(patch.file)) }));
    const plan: Plan = {
      patches,
      steps,
      drops: [...(isRecorded ? [] : backups), ...this.#drops],
      emptied: this.#emptied,
    };
    if (this.#isDurable) {
      const staged = this.#writes.map(({ temporary }) => path.dirname(temporary));
      await syncFolders([...[...backups, ...folders].flatMap((folder) => [folder, path.dirname(folder)]), ...staged]);
    }
    this.#signals?.assertNone();
    assertNotOpen(this.#guarded, this.options.configDir);
    if (steps.length > 1) for (const step of steps) await assertReady(step);
    journal.note({ plan });
    if (this.#isDurable) await journal.sync();
    for (const patch of patches) await applyPatch(patch, journal);
    await takeSteps(plan, this.#isDurable);
    await this.#close(() => finish(journal, plan));
  }

  /** What cannot be done now is left to the next run. */
  async #close(action: (journal: Journal) => unknown): Promise<void> {
    const journal = this.#journal;
    this.#journal = undefined;
    try {
      if (journal) await action(journal);
    } catch {
      journal?.abandon();
    }
  }
}
