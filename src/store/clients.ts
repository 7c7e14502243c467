import fs from 'node:fs';
import path from 'node:path';
import { asString, type JsonObject } from '../session/json.ts';
import { JsonFolder } from './json-folder.ts';
import { guessSessions } from './old-client.ts';
import { ancestors, isRunning, type ProcessMark } from './processes.ts';

/** What the guard's hooks have seen of a client. */
export interface Sighting extends ProcessMark {
  sessionId: string;
  watcher?: ProcessMark;
}

/** A client, by its own entry. */
export interface Entry extends ProcessMark {
  file: string;
  sessionId: string;
  cwd: string | undefined;
  /** 2.1.114 and its like, whose entry names another session at launch, with `-p`, and after `/clear`. */
  isOld: boolean;
}

export interface Client extends ProcessMark {
  /** The file that says that it runs. */
  file: string;
  /** The sessions that it has or may have open, the likeliest first. */
  sessionIds: string[];
  /** Whether cdce would notice it leave a session by `/clear`. */
  showsClear: boolean;
}

export const guardDir = (configDir: string) => path.join(configDir, 'cdce', 'guard');
export const sightingsIn = (configDir: string) => new JsonFolder<Sighting>(path.join(guardDir(configDir), 'clients'));
export const entriesIn = (configDir: string) => new JsonFolder<JsonObject>(path.join(configDir, 'sessions'));

/** The entries that running clients have written to `sessions/<pid>.json`. */
export function runningEntries(configDir: string): Entry[] {
  const folder = entriesIn(configDir);
  return folder
    .entries()
    .flatMap(([key, { pid, sessionId, cwd, startedAt, procStart, pidDomain }]) =>
      typeof pid === 'number' && typeof sessionId === 'string'
        ? {
            pid,
            startedAt: Number(startedAt) || undefined,
            procStart,
            pidDomain: asString(pidDomain),
            file: folder.fileOf(key),
            sessionId,
            cwd: asString(cwd),
            isOld: !procStart && !pidDomain,
          }
        : [],
    )
    .filter(isRunning);
}

export function runningClients(configDir: string): Client[] {
  const sightings = sightingsIn(configDir);
  const entries = runningEntries(configDir);
  const seen = sightings
    .entries()
    .map(([key, sighting]) => ({ ...sighting, file: sightings.fileOf(key) }))
    .filter(isRunning);
  return [
    ...entries.flatMap((entry) => {
      if (!entry.isOld) return { ...entry, sessionIds: [entry.sessionId], showsClear: true };
      if (seen.some(({ pid }) => pid === entry.pid)) return [];
      return { ...entry, sessionIds: [...guessSessions(entry, configDir), entry.sessionId], showsClear: false };
    }),
    ...seen.map((sighting) => ({ ...sighting, sessionIds: [sighting.sessionId], showsClear: true })),
  ];
}

/** The session that this process runs inside. The nearest client decides, since an outer one's variables are inherited. */
export function currentSessionId(configDir: string): string | undefined {
  const clients = fs.existsSync(entriesIn(configDir).folder) ? runningClients(configDir) : [];
  const named = process.env.CLAUDE_CODE_SESSION_ID || undefined;
  for (const pid of clients.length ? ancestors() : []) {
    const client = clients.find((candidate) => candidate.pid === pid);
    if (client) return (String(pid) === process.env.CLAUDE_PID && named) || client.sessionIds[0];
  }
  return named;
}
