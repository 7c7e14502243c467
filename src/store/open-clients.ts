import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../session/refusal.ts';
import { configDirOf, sessionFileOf, stemOf } from './layout.ts';
import { isElsewhere, isRunning } from './processes.ts';
import { clientSchema, readJson } from './schemas.ts';

/** A running client would go on from its own memory of the session, and cut the chain again. */
export function assertNotOpen(files: Iterable<string>, configDir: string): void {
  const sessions = Array.from(files, sessionFileOf);
  const ids = new Set(sessions.map(stemOf));
  for (const config of new Set([configDir, ...sessions.flatMap((file) => configDirOf(file) ?? [])])) {
    const folder = path.join(config, 'sessions');
    for (const name of ids.size && fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
      const entry = path.join(folder, name);
      const client = name.endsWith('.json') ? readJson(entry, clientSchema) : undefined;
      if (!client || !ids.has(client.sessionId) || !isRunning(client)) continue;
      const session = ids.size > 1 ? `session ${client.sessionId}` : 'the session';
      const place = isElsewhere(client.pidDomain) ? ', on another machine or in a container' : '';
      throw new Refusal(
        `${session} is open in Claude Code (pid ${client.pid}${place}). Quit that client and run this again; if none is running, delete ${entry}`,
      );
    }
  }
}
