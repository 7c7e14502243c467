import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../session/refusal.ts';
import { temporaryFor } from './atomic.ts';
import { keyOf } from './backups.ts';
import { isRunning, startTicksOf } from './processes.ts';

const PATIENCE_MS = 10_000;
let claims = 0;

/** The pid of another live claim on the file. The claims of dead processes go, with what they left half written. */
function rival(folder: string, file: string, own: string): number | undefined {
  for (const name of fs.readdirSync(folder)) {
    const [key, pid, procStart] = name.split('+');
    if (name === own || key !== keyOf(file)) continue;
    if (isRunning({ pid: Number(pid), procStart })) return Number(pid);
    fs.rmSync(temporaryFor(file, Number(pid)), { force: true });
    fs.rmSync(path.join(folder, name), { force: true });
  }
  return undefined;
}

/** Each writer files its own claim and then looks for others, so no lock is ever taken over, and a crash blocks nobody. */
export async function withLock<T>(file: string, configDir: string, action: () => Promise<T>): Promise<T> {
  const folder = path.join(configDir, 'cdce', 'locks');
  const own = [keyOf(file), process.pid, startTicksOf(process.pid), claims++].join('+');
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(10 + Math.random() * 50)) {
    fs.writeFileSync(path.join(folder, own), '');
    try {
      const holder = rival(folder, file, own);
      if (!holder) return await action();
      if (Date.now() > deadline)
        throw new Refusal(`another cdce (pid ${holder}) is writing this session; try again when it is done`);
    } finally {
      fs.rmSync(path.join(folder, own), { force: true });
    }
  }
}
