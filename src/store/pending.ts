import fs from 'node:fs';
import path from 'node:path';

/** Holds a journal for each change that is under way, or was cut short. */
export const pendingDir = (configDir: string) => path.join(configDir, 'cdce', 'pending');

/** Every run asks this, so it loads nothing of the write path. */
export function hasPending(configDir: string): boolean {
  try {
    return fs.readdirSync(pendingDir(configDir)).length > 0;
  } catch {
    return false;
  }
}
