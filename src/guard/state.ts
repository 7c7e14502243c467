import fs from 'node:fs';
import path from 'node:path';
import type { Loading } from '../operations/remedy.ts';
import { asObject, tryParse } from '../session/json.ts';
import type { Checksum } from '../store/checksum.ts';
import { guardDir, type Sighting, sightingsIn } from '../store/clients.ts';
import { describeFailure, ifExists } from '../store/failure.ts';
import { JsonFolder } from '../store/json-folder.ts';

const MOST_EVENTS = 200;

/** A whole copy of an open session, under a new id. Any use of it changes its time. */
export interface Copy {
  path: string;
  mtimeMs: number;
}

/** The damaged session that a client came from. Empty where it only says that it has forked one. */
export interface Origin {
  path?: string;
  loading?: Loading | undefined;
  /** Its line may still be on the screen. */
  copy?: Copy | undefined;
}

/** A session that a client has opened, and that is checked once every client has let go of it. */
export interface Due {
  path: string;
  /** Set where the client has it damaged. */
  loading?: Loading | undefined;
  copy?: Copy | undefined;
  /** Set where the copy is slow to make: hooks then repeat this, and leave the copy to the watcher. */
  notice?: string | undefined;
  /** The session that this one is the copy of. */
  original?: string | undefined;
  /** Set until it is known whether this is the fork of a damaged session. */
  origin?: Origin | undefined;
}

/** What is remembered of a session between runs. */
export interface Known {
  path: string;
  /** Its bytes when this version of cdce last found no error in them. */
  sound?: Checksum & { version: string; leaf: string | undefined };
  repairedAt?: number;
  /** Below this many tokens, there is nothing to say of a trim. */
  roomyUpTo?: number;
  /** The other file of a session whose copy was taken up. */
  twin?: string;
}

export interface Event {
  time: string;
  /** `left`: errors that need the user's choice. `updated`: an original was given what was said in its copy. */
  kind: 'repaired' | 'updated' | 'left' | 'failed';
  path?: string | undefined;
  message: string;
  backup?: string | undefined;
}

/** The guard's files, under `CONFIG/cdce/guard/`. */
export class State {
  readonly folder: string;
  readonly clients: JsonFolder<Sighting>;
  readonly due: JsonFolder<Due>;
  readonly known: JsonFolder<Known>;
  readonly #log: string;

  constructor(readonly configDir: string) {
    this.folder = guardDir(configDir);
    this.clients = sightingsIn(configDir);
    this.due = new JsonFolder(path.join(this.folder, 'due'));
    this.known = new JsonFolder(path.join(this.folder, 'known'));
    this.#log = path.join(this.folder, 'log.jsonl');
  }

  /** Oldest first. */
  events(): Event[] {
    const lines = ifExists(() => fs.readFileSync(this.#log, 'utf8').split('\n')) ?? [];
    return lines.flatMap((line) => (asObject(tryParse(line)) as Event | undefined) ?? []);
  }

  log(event: Omit<Event, 'time'>): void {
    const lineOf = (each: Event) => `${JSON.stringify(each)}\n`;
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    fs.appendFileSync(this.#log, lineOf({ time: new Date().toISOString(), ...event }), { mode: 0o600 });
    const events = this.events();
    if (events.length > MOST_EVENTS * 2) fs.writeFileSync(this.#log, events.slice(-MOST_EVENTS).map(lineOf).join(''));
  }

  logFailure(error: unknown, file?: string): void {
    // The hook is bundled apart from the code that it loads, so it does not know that code's Refusal by its class.
    const isRefusal = error instanceof Error && error.name === 'Refusal';
    this.log({ kind: 'failed', path: file, message: isRefusal ? error.message : describeFailure(error, file) });
  }
}
