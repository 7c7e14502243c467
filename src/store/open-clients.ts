import { Refusal } from '../session/refusal.ts';
import { type Client, runningClients } from './clients.ts';
import { configDirOf, sessionFileOf, stemOf } from './layout.ts';
import { isElsewhere } from './processes.ts';

/** A running client that has one of these sessions open. */
export function holderOf(files: Iterable<string>, configDir: string): { client: Client; id: string } | undefined {
  const sessions = Array.from(files, sessionFileOf);
  const ids = new Set(sessions.map(stemOf));
  for (const config of new Set(ids.size ? [configDir, ...sessions.flatMap((file) => configDirOf(file) ?? [])] : [])) {
    for (const client of runningClients(config)) {
      const id = client.sessionIds.find((held) => ids.has(held));
      if (id) return { client, id };
    }
  }
  return undefined;
}

/** A running client would go on from its own memory of the session, and cut the chain again. */
export function assertNotOpen(files: Iterable<string>, configDir: string): void {
  const { client, id } = holderOf(files, configDir) ?? {};
  if (!client) return;
  const place = isElsewhere(client.pidDomain) ? ', on another machine or in a container' : '';
  const leave = client.showsClear ? 'type /clear there' : 'go to another session there with /resume';
  throw new Refusal(
    `session ${id} is open in Claude Code (pid ${client.pid}${place}). Quit that client and run this again; or ${leave}, run this again with that id, and come back with /resume ${id}. If no client is running, delete ${client.file}`,
  );
}
