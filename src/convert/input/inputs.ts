import fs from 'node:fs';
import path from 'node:path';
import type { ChatSummary } from '../../api.ts';
import { readRange } from '../../session/file/source.ts';
import { addTo } from '../../session/groups.ts';
import { Refusal } from '../../session/refusal.ts';
import { describeFailure } from '../../store/failure.ts';
import { walk } from '../../store/find.ts';
import { withFile } from '../../store/open-file.ts';
import { readJson } from '../../store/schemas.ts';
import { isProject } from '../chat/project.ts';
import type { FileFinder } from '../chat/schema.ts';
import { manifestSchema, NotAChat } from '../chat/schema.ts';
import {
  isChatFolder,
  isCommonName,
  isLoginData,
  isManifest,
  isOtherPart,
  isProjectOf,
  isProjectPart,
  mayHoldChats,
  projectsFirst,
} from './export-names.ts';
import { finderAt, findersIn, findersOnDisk, noFiles } from './file-finders.ts';
import { fileMember, type Member } from './member.ts';
import { Projects } from './projects.ts';
import { RawChat } from './raw-chat.ts';
import { cutOff, Splitter } from './split.ts';

/** A file, a zip, a folder, `-` for stdin, or bytes. */
export type ChatInput = string | Uint8Array;

export type Entry =
  | { kind: 'chat'; raw: RawChat; summary: ChatSummary; projectsBefore: number }
  | { kind: 'shell' }
  | { kind: 'failure'; origin: string; message: string };

/** Keeps a stream in a file, for as long as it is needed. */
export type Spool = (chunks: AsyncIterable<Buffer>) => { path: Promise<string>; remove(): void };

const isZip = (head: Uint8Array) => head[0] === 0x50 && head[1] === 0x4b;

/** What a file is taken for until its content says otherwise. A `maybe` turned up in a folder or a zip. */
type Guess = 'chat' | 'maybe' | 'project' | 'other';

const guessOf = (name: string, otherwise: Guess): Guess =>
  isProjectPart(name) ? 'project' : isOtherPart(name) ? 'other' : otherwise;

const siblingsIn = (folder: string) => () => fs.readdirSync(folder);
const CHAT_KEY = '"chat_messages"';

/** Reads the chats of inputs one at a time, and gathers their projects. Close it when their files are no longer needed. */
export class ChatReader {
  /** How much JSON has been read, and how much is known of. */
  readonly progress = { done: 0, total: 0 };
  readonly projects = new Projects();
  readonly #cleanups: (() => void)[] = [];
  readonly #given: FileFinder | undefined;
  readonly #finderBeside = findersOnDisk((file) => this.#openZip(file));
  readonly #searched = new Set<string>();

  constructor(
    readonly spool: Spool,
    filesDir?: string,
  ) {
    if (filesDir && !fs.existsSync(filesDir)) throw new Refusal(`--files-dir ${filesDir}: no such folder`);
    this.#given = filesDir ? finderAt(filesDir, this.#openZip) : undefined;
  }

  async *read(inputs: readonly ChatInput[]): AsyncGenerator<Entry> {
    Object.assign(this.progress, { done: 0, total: 0 });
    for (const input of projectsFirst(inputs, (each) => (typeof each === 'string' ? each : ''))) {
      const origin = typeof input !== 'string' ? 'the input' : input === '-' ? 'stdin' : input;
      yield* this.#guarded(origin, this.#input(input, origin));
    }
  }

  close(): void {
    for (const cleanup of this.#cleanups.splice(0).reverse()) cleanup();
  }

  async *#guarded(origin: string, entries: AsyncIterable<Entry>): AsyncGenerator<Entry> {
    try {
      yield* entries;
    } catch (error) {
      yield* this.#failed(origin, error, 'chat');
    }
  }

  /** A bad project is no chat's failure, and nobody asked for the other parts of an export. */
  *#failed(origin: string, error: unknown, guess: Guess): Generator<Entry> {
    const message = describeFailure(error, origin);
    if (guess === 'project') this.projects.failures.set(origin, message);
    else if (guess !== 'other') yield { kind: 'failure', origin, message };
  }

  async *#input(input: ChatInput, origin: string): AsyncGenerator<Entry> {
    if (typeof input !== 'string') {
      const bytes = Buffer.from(input.buffer, input.byteOffset, input.length);
      const member = { name: origin, size: bytes.length, read: () => [bytes] };
      yield* isZip(bytes) ? this.#zip(bytes, origin) : this.#json(member, origin, noFiles, 'chat');
    } else if (input === '-') yield* this.#stream(process.stdin, origin);
    else if (fs.statSync(input).isDirectory()) yield* this.#folder(input);
    else if (fs.statSync(input).isFIFO()) yield* this.#stream(fs.createReadStream(input), origin);
    else if (!isLoginData(path.basename(input), siblingsIn(path.dirname(input)))) {
      await this.#projectsBeside(input);
      if (isManifest(input) && readJson(input, manifestSchema)) yield* this.#manifest(input);
      else yield* this.#file(input, isProjectPart(path.basename(input)) ? 'project' : 'chat');
    }
  }

  async *#stream(stream: NodeJS.ReadableStream, origin: string): AsyncGenerator<Entry> {
    const rest = stream[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
    const { value: first = Buffer.alloc(0) } = await rest.next();
    async function* read() {
      yield first;
      yield* rest;
    }
    if (!isZip(first)) return yield* this.#json({ name: origin, size: 0, read }, origin, noFiles, 'chat');
    // A zip is read from its end.
    const spooled = this.spool(read());
    this.#cleanups.push(spooled.remove);
    yield* this.#zip(await spooled.path, origin);
  }

  /** An export's projects lie beside its chats. Whatever else is there was not asked for. */
  async #projectsBeside(input: string): Promise<void> {
    const folder = path.dirname(input);
    if (this.#searched.has(folder)) return;
    this.#searched.add(folder);
    const isWanted = (file: string) => isProjectOf(input, path.relative(folder, file));
    const enters = (name: string, parent: string) => parent === folder && isProjectPart(`${name}/_`);
    for (const file of walk(folder, isWanted, enters).filter(isWanted))
      for await (const _ of this.#file(file, 'project'));
  }

  /** The manifest's links are never followed: its parts must lie beside it. */
  async *#manifest(file: string, readsParts = true): AsyncGenerator<Entry> {
    for (const { category, filename } of readJson(file, manifestSchema)?.data_files ?? []) {
      if (category !== 'conversations' || !filename) continue;
      const part = path.join(path.dirname(file), path.basename(filename));
      if (fs.existsSync(part)) {
        if (readsParts) yield* this.#file(part, 'chat');
      } else if (!fs.existsSync(part.replace(/\.zip$/, ''))) {
        yield {
          kind: 'failure',
          origin: part,
          message: 'the manifest lists this part, but it is not there; download it from claude.ai into that folder',
        };
      }
    }
  }

  async *#folder(folder: string): AsyncGenerator<Entry> {
    const files = walk(
      folder,
      (file) => mayHoldChats(path.basename(file), siblingsIn(path.dirname(file))),
      (name, parent) => isChatFolder(name, siblingsIn(parent)),
    );
    for (const file of projectsFirst(files, (each) => path.relative(folder, each))) {
      yield* isManifest(file) && readJson(file, manifestSchema)
        ? this.#manifest(file, false)
        : this.#file(file, guessOf(path.relative(folder, file), 'maybe'));
    }
  }

  async *#file(file: string, guess: Guess): AsyncGenerator<Entry> {
    let holdsChat = false;
    try {
      const [head, tail] = await withFile(file, (open) =>
        [0, Math.max(0, open.size - 1024)].map((start) => readRange({ source: open, start, end: start + 1024 })),
      );
      if (head && isZip(head)) return yield* this.#zip(file, file, guess === 'chat' ? 'maybe' : guess);
      holdsChat = Boolean(head?.includes(CHAT_KEY));
      // Found now, a cut-off export is refused before any of its chats is written.
      if (/^\s*\[\s*\{/.test(String(head)) && !/(^|\])\s*$/.test(String(tail))) throw cutOff();
      yield* this.#json(fileMember(file), file, this.#finderBeside(file), guess);
    } catch (error) {
      yield* this.#failed(file, error, holdsChat ? 'chat' : guess);
    }
  }

  readonly #openZip = async (source: string | Buffer): Promise<Member[]> => {
    const { members, close } = await (await import('./zip.ts')).openZip(source);
    this.#cleanups.push(close);
    return members;
  };

  async *#zip(source: string | Buffer, origin: string, guess: Guess = 'maybe'): AsyncGenerator<Entry> {
    const members = await this.#openZip(source);
    const finderFor = findersIn(members);
    const folders = new Map<string, string[]>();
    for (const { dir, base } of members.map(({ name }) => path.posix.parse(name))) addTo(folders, dir, base);
    for (const member of projectsFirst(members, ({ name }) => name)) {
      const isWanted = (name: string, at: number, parts: string[]) =>
        (at < parts.length - 1 ? isChatFolder : mayHoldChats)(
          name,
          () => folders.get(parts.slice(0, at).join('/')) ?? [],
        );
      if (/\.json$/i.test(member.name) && member.name.split('/').every(isWanted))
        yield* this.#json(member, `${origin}: ${member.name}`, finderFor(member.name), guessOf(member.name, guess));
    }
  }

  async *#json(member: Member, origin: string, findFile: FileFinder, guessed: Guess): AsyncGenerator<Entry> {
    const splitter = new Splitter();
    let [seen, guess] = [0, guessed];
    let foreign: NotAChat | undefined;
    try {
      this.progress.total += member.size;
      for await (const chunk of member.read()) {
        this.progress.done += chunk.length;
        if ((guess === 'project' || guess === 'other') && !seen && chunk.includes(CHAT_KEY)) guess = 'maybe';
        for (const element of splitter.push(chunk)) {
          const raw = new RawChat(element, origin, this.#given ?? findFile);
          let entries: Iterable<Entry>;
          try {
            const summary = raw.summarize();
            entries = [
              summary ? { kind: 'chat', raw, summary, projectsBefore: this.projects.size } : { kind: 'shell' },
            ];
          } catch (error) {
            if (error instanceof NotAChat && isProject(raw.value)) {
              this.#addProject(raw, seen ? `${origin}: project ${seen + 1}` : origin);
              [entries, guess] = [[], seen ? guess : 'project'];
            } else if (error instanceof NotAChat && !seen) {
              // A file with no chat in it gets one message, and not one for each of its values.
              foreign ??= error;
              continue;
            } else {
              const what = guess === 'project' ? guess : 'conversation';
              entries = this.#failed(seen ? `${origin}: ${what} ${seen + 1}` : origin, error, guess);
            }
          }
          seen++;
          yield* entries;
        }
      }
      if (foreign && guess === 'project' && !isCommonName(member.name))
        throw new Refusal('not a claude.ai project: it has no "prompt_template"');
      if (foreign && (seen || guess === 'chat')) throw foreign;
      splitter.end();
    } catch (error) {
      yield* this.#failed(origin, error, guess);
    }
  }

  #addProject(raw: RawChat, origin: string): void {
    try {
      this.projects.add(raw.value, raw.bytes);
    } catch (error) {
      this.projects.failures.set(origin, describeFailure(error));
    }
  }
}
