import path from 'node:path';
import { readRange } from '../../session/file/source.ts';
import { addTo } from '../../session/groups.ts';
import { asObject, asString, parseRecord } from '../../session/json.ts';
import { isUuid } from '../../session/record/ids.ts';
import { ORIGIN_KEY } from '../../session/record/record.ts';
import { stemOf } from '../../store/layout.ts';
import { OpenFile, statsOf } from '../../store/open-file.ts';
import { namesIn, projectFolders } from '../../store/projects.ts';

/** An import's first line is its title, which is short. */
const FIRST_LINE_BYTES = 2048;

/** What cannot be read holds no session that could be brought up to date. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The chat that a file is the import of. A copy that the client made under another id is none. */
function chatIn(file: string): string | undefined {
  const source = new OpenFile(file);
  try {
    const head = readRange({ source, start: 0, end: FIRST_LINE_BYTES }).toString();
    const title = head.startsWith('{"type":"custom-title"') ? parseRecord(head.split('\n', 1)[0] ?? '') : undefined;
    return title?.sessionId === stemOf(file) ? asString(asObject(title[ORIGIN_KEY])?.chat) : undefined;
  } finally {
    source.close();
  }
}

/** The sessions of every project, as they were before a run's first import. */
export class FiledSessions {
  readonly #byId = new Map<string, string[]>();
  #byChat: Map<string | undefined, string> | undefined;

  constructor(configDir: string) {
    const within = (folder: string) => namesIn(folder).map((name) => path.join(folder, name));
    for (const file of projectFolders(configDir).flatMap(within)) {
      const id = stemOf(file);
      if (file.endsWith('.jsonl') && isUuid(id)) addTo(this.#byId, id, file);
    }
  }

  /** The files with this id, the last written first. 0.1.0 could make more than one. */
  withId(id: string): string[] {
    const files = (this.#byId.get(id) ?? []).map((file) => ({ file, stats: statsOf(file) }));
    return files
      .filter(({ stats }) => stats?.size)
      .sort((a, b) => Number(b.stats?.mtimeMs) - Number(a.stats?.mtimeMs))
      .map(({ file }) => file);
  }

  /** The id of the session that a chat was imported as, which `--session-id` may have chosen. */
  idOf(chat: string): string | undefined {
    if (this.withId(chat).length) return chat;
    this.#byChat ??= new Map(
      [...this.#byId].flatMap(([id, files]) => files.map((file) => [ifReadable(() => chatIn(file)), id])),
    );
    return this.#byChat.get(chat);
  }
}
