import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import type { Filing } from '../session/file/filing.ts';
import { MIB } from '../session/limits.ts';
import { DAY_MS } from './filing.ts';
import { JsonFolder } from './json-folder.ts';
import { sessionFileOf } from './layout.ts';
import { type OpenFile, statsOf } from './open-file.ts';

/** A run that reads less is over before a cache could help, and so leaves none behind. */
const WORTHWHILE_BYTES = 2 * MIB;
/** File times advance in ticks, so a file that has just changed can change again under the same time. */
const TICK_MS = 50;
const KEPT_MS = 30 * DAY_MS;

export const cacheDir = (configDir: string) => path.join(configDir, 'cdce', 'cache');

/** Unlike the modification time, the change time cannot be put back. */
const identityOf = ({ dev, ino, size, mtimeMs, ctimeMs }: fs.Stats) => [dev, ino, size, mtimeMs, ctimeMs].join();

/** FAT, and other file systems that count in hundredths of a second or worse, may keep no change time. */
const isReliable = ({ ctimeMs }: fs.Stats, openedMs: number) => ctimeMs % 10 !== 0 && openedMs - ctimeMs > TICK_MS;

/** What a check asked of the filing: the fact, its arguments if it takes any, and the answer as JSON. */
type Question = [fact: keyof Filing, args: unknown[] | null, answer: string];

const answerTo = (filing: Filing, fact: keyof Filing, args: unknown[] | null): unknown =>
  args ? Reflect.apply(filing[fact] as () => unknown, filing, args) : filing[fact];

const spelt = (answer: unknown) => JSON.stringify([answer]);

/** The filing, noting each question. Whatever a check learns from outside the file thus becomes a condition of the entry. */
function noting(filing: Filing, questions: Map<string, Question>): Filing {
  const ask = (fact: keyof Filing, args: unknown[] | null) => {
    const answer = answerTo(filing, fact, args);
    questions.set(spelt([fact, args]), [fact, args, spelt(answer)]);
    return answer;
  };
  return new Proxy(filing, {
    get: (_, fact: keyof Filing) =>
      typeof filing[fact] === 'function' ? (...args: unknown[]) => ask(fact, args) : ask(fact, null),
  });
}

const isKnowable = (file: OpenFile, filing: Filing) =>
  !filing.conflictCopies.length && isReliable(file.stats, Date.now());

/** A value, and what it depends on. */
export interface Entry<Value> {
  /** Undefined where a change to the file could go unnoticed. */
  identity: string | undefined;
  size: number;
  questions: Question[];
  value: Value;
}

/** `file` has just been opened. */
export async function entryFor<Value>(
  file: OpenFile,
  filing: Filing,
  compute: (filing: Filing) => Promise<Value>,
): Promise<Entry<Value>> {
  const identity = isKnowable(file, filing) ? identityOf(file.stats) : undefined;
  const questions = new Map<string, Question>();
  const value = await compute(identity ? noting(filing, questions) : filing);
  return { identity, size: file.size, questions: [...questions.values()], value };
}

const projectOf = (file: string) => path.dirname(sessionFileOf(file));

type Entries<Value> = Map<string, Entry<Value>>;

/** What was worked out from files, for as long as they, their filing, the options and cdce stay the same. Make one for each run. */
export class FileCache<Value> {
  readonly #folder: JsonFolder<{ sum: number; entries: string }>;
  readonly #projects = new Map<string, Entries<Value>>();
  readonly #changed = new Set<string>();
  readonly #program = [
    identityOf(fs.statSync(import.meta.filename)),
    process.version,
    // A timestamp without a zone is read as local time.
    process.env.TZ,
    new Date().getTimezoneOffset(),
  ].join();
  #bytesRead = 0;

  constructor(
    configDir: string,
    readonly options: string,
  ) {
    this.#folder = new JsonFolder(cacheDir(configDir));
  }

  /** A quick look, which `valueFor` has to confirm. */
  mayKnow(file: string): boolean {
    const known = this.#entryOf(file);
    const stats = known && statsOf(file);
    return stats !== undefined && known?.identity === identityOf(stats);
  }

  /** `file` has just been opened. */
  valueFor(file: OpenFile, filing: Filing): Value | undefined {
    const known = isKnowable(file, filing) ? this.#entryOf(file.path) : undefined;
    const holds = ([fact, args, answer]: Question) => spelt(answerTo(filing, fact, args)) === answer;
    return known?.identity === identityOf(file.stats) && known.questions.every(holds) ? known.value : undefined;
  }

  keep(file: string, entry: Entry<Value>): Value {
    if (entry.identity) {
      const project = projectOf(file);
      this.#entriesOf(project).set(path.resolve(file), entry);
      this.#changed.add(project);
      this.#bytesRead += entry.size;
    }
    return entry.value;
  }

  save(): void {
    if (this.#bytesRead < WORTHWHILE_BYTES) return;
    try {
      for (const project of this.#changed) {
        const entries = JSON.stringify([...this.#entriesOf(project)].filter(([file]) => fs.existsSync(file)));
        this.#folder.update(this.#nameOf(project), { sum: this.#sumOf(entries), entries });
      }
      for (const name of fs.readdirSync(this.#folder.folder)) {
        const file = path.join(this.#folder.folder, name);
        if (Date.now() - fs.statSync(file).mtimeMs > KEPT_MS) fs.rmSync(file);
      }
    } catch {
      // A config folder that is read-only or full costs only time.
    }
  }

  #entryOf(file: string): Entry<Value> | undefined {
    return this.#entriesOf(projectOf(file)).get(path.resolve(file));
  }

  #nameOf(project: string): string {
    return crc32(project + this.options).toString(16);
  }

  /** Differs for another cdce, for other options, and where the cache was damaged. */
  #sumOf(entries: string): number {
    return crc32(this.#program + this.options + entries);
  }

  #entriesOf(project: string): Entries<Value> {
    let found = this.#projects.get(project);
    if (!found) {
      const { sum, entries = '' } = this.#folder.get(this.#nameOf(project)) ?? {};
      found = new Map(sum === this.#sumOf(entries) ? JSON.parse(entries) : []);
      this.#projects.set(project, found);
    }
    return found;
  }
}
