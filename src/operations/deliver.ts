import fs from 'node:fs';
import type { RepairResult, WithSubagents } from '../api.ts';
import type { Revision } from '../engine/revise.ts';
import { tokensOf } from '../session/context/size.ts';
import { serialize, toBuffer } from '../session/file/serialize.ts';
import { sumBytes } from '../session/record/line.ts';
import type { Session } from '../session/resume/session.ts';
import { count } from '../session/text/words.ts';
import { type Chunks, writeCopy } from '../store/atomic.ts';
import { type NamedFile, pathInside } from '../store/inside.ts';
import { companionDir, defaultConfigDir } from '../store/layout.ts';
import { type OpenFile, withFile } from '../store/open-file.ts';
import { type FileOptions, Transaction } from '../store/transaction.ts';
import { toChanges, toFindings, verdictOf } from './findings.ts';
import { copyPathFor, type Input, type InputOptions, type Loaded } from './input.ts';
import { storeAt } from './recover.ts';
import { type Inputs, withSubagents } from './together.ts';

export interface WriteOptions extends InputOptions {
  dryRun?: boolean | undefined;
  /** Say in the result which messages and fields change. */
  diff?: boolean | undefined;
  /** Write the result here, and leave the input alone. */
  out?: string | undefined;
  /** Files keep their modification times, so that `claude -c` opens the same session as before. */
  keepsTime?: boolean | undefined;
  /** With false, no backup outlives the change. */
  isUndoable?: boolean | undefined;
  /** A change under way, which this one joins. */
  delivery?: Delivery | undefined;
}

const measure = (session: Session) => ({ messages: session.resumedMessages, tokens: tokensOf(session) });

const bytesOf = (session: Session) => session.skippedBytes + sumBytes(session.lines);

function reportOn({ session, subject, file }: Loaded, revised: Revision, dryRun = false): RepairResult {
  const isChanged = revised.repaired.length > 0;
  const findings = toFindings(
    revised.remaining,
    revised.session,
    isChanged && !dryRun ? (line) => revised.session.placeOf(line) : undefined,
  );
  return {
    ...subject,
    verdict: verdictOf(findings),
    findings,
    changes: toChanges(revised),
    before: measure(session),
    after: measure(revised.session),
    freedBytes: isChanged ? bytesOf(session) - bytesOf(revised.session) : 0,
    ...(!file && { output: toBuffer(revised.session) }),
  };
}

/** The files of one change. What is handed to it is staged at once, and lands when `deliver` ends. */
export class Delivery {
  constructor(
    /** Undefined in a dry run. */
    readonly transaction: Transaction | undefined,
    readonly options: WriteOptions,
  ) {}

  /** Puts the engine's result where it was asked for, with any side files in the session's folder, and reports on it. */
  async revision(loaded: Loaded, revised: Revision, sideFiles: Iterable<NamedFile> = []): Promise<RepairResult> {
    const { file } = loaded;
    const { dryRun } = this.options;
    const result = reportOn(loaded, revised, dryRun);
    if (this.options.diff)
      result.diff = revised.repaired.length ? (await import('./diff/diff.ts')).diffOf(loaded.session, revised) : [];
    if (dryRun) return result;
    const out = copyPathFor(loaded, this.options.out);
    if (out) {
      await this.session(out, serialize(revised.session), { sideFiles });
      return { ...result, written: out };
    }
    if (!file || !revised.repaired.length) return result;
    const links = file.stats.nlink - 1;
    const backup = await this.session(file.path, serialize(revised.session), { replaces: file, sideFiles });
    return {
      ...result,
      written: file.path,
      ...(backup && this.options.isUndoable !== false && { backup }),
      ...(links > 0 && { remarks: [`The file had ${count(links, 'other hard link')}, where the old content stays.`] }),
    };
  }

  /** Writes a session, in place of the file that it `replaces` or else to a free place. Returns the backup's path. */
  async session(
    target: string,
    chunks: Chunks,
    {
      replaces,
      sideFiles = [],
      isDerived,
    }: { replaces?: OpenFile | undefined; sideFiles?: Iterable<NamedFile>; isDerived?: boolean },
  ): Promise<string | undefined> {
    const { transaction } = this;
    if (!transaction) return undefined;
    if (replaces) await transaction.claim([target], replaces);
    await this.sideFiles(target, sideFiles);
    // One new file by itself is one rename. It needs no journal, and `--out` asks nothing of the config folder.
    if (!replaces && !transaction.isLocked) return void (await writeCopy(target, chunks, isDerived));
    return this.file(target, chunks, { session: target, replaces, isDerived });
  }

  /** Writes files in the folder of the session at `target`. */
  async sideFiles(target: string, sideFiles: Iterable<NamedFile>): Promise<void> {
    for (const side of sideFiles) {
      const place = pathInside(companionDir(target), side.name);
      const write = (old?: OpenFile) =>
        this.file(place, side.chunks, { session: target, replaces: old, isDerived: side.isDerived });
      await (fs.existsSync(place) ? withFile(place, write) : write());
    }
  }

  /** Writes any file. Returns the backup's path. */
  async file(target: string, chunks: Chunks, options: FileOptions): Promise<string | undefined> {
    return this.transaction?.write(target, chunks, { keepsTime: this.options.keepsTime, ...options });
  }
}

/** The one way to the disk. All that `stage` hands over lands together, under one lock and one undo record, or not at all. */
export function deliver<T>(
  command: string,
  options: WriteOptions,
  stage: (delivery: Delivery) => Promise<T>,
): Promise<T> {
  const { delivery, dryRun, isUndoable, configDir = defaultConfigDir() } = options;
  if (delivery || dryRun) return stage(delivery ?? new Delivery(undefined, options));
  return Transaction.run({ ...storeAt(configDir), command, isUndoable }, (transaction) =>
    stage(new Delivery(transaction, options)),
  );
}

/** Changes a session and its subagents in one transaction. A copy is made of the session alone. */
export function deliverTogether<Options extends WriteOptions>(
  command: string,
  inputs: Inputs,
  options: Options,
  run: (input: Input, options: Options) => Promise<RepairResult>,
): Promise<WithSubagents<RepairResult>> {
  if (options.out || inputs.length === 1) return run(inputs[0], options);
  return deliver(command, options, (delivery) =>
    withSubagents(inputs, (input) => run(input, { ...options, delivery })),
  );
}
