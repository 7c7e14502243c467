import fs from 'node:fs';
import type { Range, Source } from '../session/file/source.ts';
import { Refusal } from '../session/refusal.ts';

export class ChangedMeanwhile extends Refusal {
  constructor() {
    super('the file changed while cdce was working on it, so nothing was written; run the command again');
  }
}

/** For work that nobody is there to run again. */
export const retrying = <T>(attempt: () => Promise<T>, retries = 5): Promise<T> =>
  attempt().catch((error) =>
    error instanceof ChangedMeanwhile && retries ? retrying(attempt, retries - 1) : Promise.reject(error),
  );

/** Undefined for whatever reason a file cannot be reached, which a read of it will name. */
export function statsOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file);
  } catch {
    return undefined;
  }
}

export function assertUnchanged(file: string, was: Pick<fs.Stats, 'ino' | 'size' | 'mtimeMs'>): void {
  const { ino, size, mtimeMs } = fs.statSync(file);
  if (ino !== was.ino || size !== was.size || mtimeMs !== was.mtimeMs) throw new ChangedMeanwhile();
}

/** A regular file, held open so that every read sees the same one. */
export class OpenFile implements Source {
  readonly fd: number;
  readonly stats: fs.Stats;
  readonly size: number;
  isOpen = true;

  constructor(readonly path: string) {
    // Without O_NONBLOCK, opening a FIFO waits for a writer.
    this.fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    this.stats = fs.fstatSync(this.fd);
    this.size = this.stats.size;
    if (this.stats.isFile()) return;
    this.close();
    throw new Refusal(
      `not a regular file, but a ${this.stats.isDirectory() ? 'folder' : this.stats.isFIFO() ? 'pipe (FIFO); a command reads a session from stdin where it is given `-`' : 'device'}`,
    );
  }

  get whole(): Range {
    return { source: this, start: 0, end: this.size };
  }

  fill(target: Buffer, position: number): void {
    for (let done = 0; done < target.length; ) {
      const read = fs.readSync(this.fd, target, done, target.length - done, position + done);
      if (!read) throw new ChangedMeanwhile();
      done += read;
    }
  }

  close(): void {
    if (this.isOpen) fs.closeSync(this.fd);
    this.isOpen = false;
  }
}

export async function withFile<T>(path: string, use: (file: OpenFile) => T | Promise<T>): Promise<T> {
  const file = new OpenFile(path);
  try {
    return await use(file);
  } finally {
    file.close();
  }
}
