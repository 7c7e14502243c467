import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../session/refusal.ts';
import { configDirOf, ownerByPath, realPath, stemOf } from './layout.ts';
import { isRunning } from './processes.ts';
import { clientSchema, readJson } from './schemas.ts';

/** A running client would go on from its own memory of the session, and cut the chain again. */
export function assertNotOpen(file: string, configDir: string): void {
  const names = [file, realPath(file)];
  const ids = names.map((name) => ownerByPath(name) ?? stemOf(name));
  for (const config of new Set([configDir, ...names.flatMap((name) => configDirOf(name) ?? [])])) {
    const folder = path.join(config, 'sessions');
    for (const name of fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
      const entry = path.join(folder, name);
      const client = name.endsWith('.json') ? readJson(entry, clientSchema) : undefined;
      if (!client || !ids.includes(client.sessionId) || !isRunning(client)) continue;
      throw new Refusal(
        `the session is open in Claude Code (pid ${client.pid}). Quit that client and run this again; if none is running, delete ${entry}`,
      );
    }
  }
}
