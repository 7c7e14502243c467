import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { tryParse } from '../session/json.ts';
import { Refusal } from '../session/refusal.ts';
import { syncFolders, syncToDisk } from './atomic.ts';
import { ifExists } from './failure.ts';
import { pendingDir } from './pending.ts';
import { isRunning, pidNamespace, startTicksOf } from './processes.ts';
import { rename } from './rename.ts';
import { type JournalEntry, journalSchema } from './schemas.ts';

const PATIENCE_MS = 30_000;
/** A run on another machine, or in another container, cannot be asked. It counts as gone after this long a silence. */
const SILENCE_MS = 600_000;
const JOURNAL_NAME = /^(\d+)\+(\d*)\+([0-9a-f]+)\+\d+$/;

let claims = 0;
let owner: { startTicks: string; domain: string } | undefined;

function self() {
  owner ??= {
    startTicks: startTicksOf(process.pid) ?? '',
    domain: crc32(`${os.hostname()} ${pidNamespace()}`).toString(16),
  };
  return owner;
}

/** What a change is about to do, written before it does it. The file's name says whose it is, and so it is the lock too. */
export class Journal {
  constructor(
    readonly path: string,
    readonly entries: JournalEntry[] = [],
  ) {}

  /** A line that a crash tore announced something that was never begun. */
  static read(file: string): Journal {
    const lines = fs.readFileSync(file, 'utf8').split('\n').filter(Boolean);
    return new Journal(
      file,
      lines.flatMap((line) => journalSchema.safeParse(tryParse(line)).data ?? []),
    );
  }

  note(entry: JournalEntry): void {
    fs.appendFileSync(this.path, `\n${JSON.stringify(entry)}`);
    this.entries.push(entry);
  }

  /** Every value noted under a key, in order. */
  all<Key extends keyof JournalEntry>(key: Key): NonNullable<JournalEntry[Key]>[] {
    return this.entries.map((entry) => entry[key]).filter((value) => value !== undefined && value !== null);
  }

  async sync(): Promise<void> {
    await Promise.all([syncToDisk(this.path, 'r+'), syncFolders([path.dirname(this.path)])]);
  }

  close(): void {
    fs.unlinkSync(this.path);
  }

  /** Hands the change to the next run, though this process lives on. */
  abandon(): void {
    rename(this.path, path.join(path.dirname(this.path), `0++${self().domain}+${Date.now()}`));
  }
}

/** The journals in a config folder, each with the pid of its run where that is still going. */
export function journalsIn(configDir: string, except?: string): { file: string; holder: number | undefined }[] {
  const folder = pendingDir(configDir);
  return (ifExists(() => fs.readdirSync(folder)) ?? []).flatMap((name) => {
    const file = path.join(folder, name);
    const [, pid, procStart, domain] = JOURNAL_NAME.exec(name) ?? [];
    const stats = pid && file !== except ? fs.statSync(file, { throwIfNoEntry: false }) : undefined;
    if (!stats) return [];
    const silence = Date.now() - stats.mtimeMs;
    const isLive =
      domain === self().domain
        ? isRunning({ pid: Number(pid), procStart }) && Boolean(procStart || silence < os.uptime() * 1000)
        : silence < SILENCE_MS;
    return { file, holder: (isLive && Number(pid)) || undefined };
  });
}

/**
 * Takes the config folder's lock, and returns it with the journals that dead runs left. Each writer files its own
 * claim and then looks for others, so no lock is ever taken over, and a crash blocks nobody.
 */
export async function lock(
  configDir: string,
  whileWaiting?: () => void,
): Promise<{ journal: Journal; left: Journal[] }> {
  const { startTicks, domain } = self();
  const journal = new Journal(path.join(pendingDir(configDir), [process.pid, startTicks, domain, claims++].join('+')));
  fs.mkdirSync(pendingDir(configDir), { recursive: true, mode: 0o700 });
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(10 + Math.random() * 50)) {
    whileWaiting?.();
    fs.writeFileSync(journal.path, '', { mode: 0o600, flag: 'a' });
    let isHeld = false;
    try {
      const others = journalsIn(configDir, journal.path);
      const holder = others.find((other) => other.holder)?.holder;
      if (holder && Date.now() > deadline)
        throw new Refusal(`another cdce (pid ${holder}) is writing in ${configDir}; try again when it is done`);
      if (holder) continue;
      const left = others.map(({ file }) => Journal.read(file));
      isHeld = true;
      return { journal, left };
    } finally {
      if (!isHeld) journal.close();
    }
  }
}
