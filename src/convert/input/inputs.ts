import fs from 'node:fs';
import path from 'node:path';
import type { ChatSummary } from '../../api.ts';
import { readRange } from '../../session/file/source.ts';
import { Refusal } from '../../session/refusal.ts';
import { describeFailure } from '../../store/failure.ts';
import { walk } from '../../store/find.ts';
import { withFile } from '../../store/open-file.ts';
import { readJson } from '../../store/schemas.ts';
import type { FileFinder } from '../chat/schema.ts';
import { manifestSchema, NotAChat } from '../chat/schema.ts';
import { isChatFolder, isLoginData, isManifest, mayHoldChats } from './export-names.ts';
import { finderAt, finderIn } from './file-finders.ts';
import { fileMember, type Member } from './member.ts';
import { RawChat } from './raw-chat.ts';
import { cutOff, Splitter } from './split.ts';

/** A file, a zip, a folder, `-` for stdin, or bytes. */
export type ChatInput = string | Uint8Array;

export type Entry =
  | { kind: 'chat'; raw: RawChat; summary: ChatSummary }
  | { kind: 'shell' }
  | { kind: 'failure'; origin: string; message: string };

/** Keeps a stream in a file, for as long as it is needed. */
export type Spool = (chunks: AsyncIterable<Buffer>) => { path: Promise<string>; remove(): void };

const isZip = (head: Uint8Array) => head[0] === 0x50 && head[1] === 0x4b;

/** Reads the chats of inputs one at a time. Close it when their files are no longer needed. */
export class ChatReader {
  /** How much JSON has been read, and how much is known of. */
  readonly progress = { done: 0, total: 0 };
  readonly #cleanups: (() => void)[] = [];
  readonly #given: FileFinder | undefined;

  constructor(
    readonly spool: Spool,
    filesDir?: string,
  ) {
    if (filesDir && !fs.existsSync(filesDir)) throw new Refusal(`--files-dir ${filesDir}: no such folder`);
    this.#given = filesDir ? finderAt([filesDir], (file) => this.#openZip(file)) : undefined;
  }

  async *read(inputs: readonly ChatInput[]): AsyncGenerator<Entry> {
    for (const input of inputs) {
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
      yield { kind: 'failure', origin, message: describeFailure(error, origin) };
    }
  }

  async *#input(input: ChatInput, origin: string): AsyncGenerator<Entry> {
    if (typeof input !== 'string') {
      const bytes = Buffer.from(input.buffer, input.byteOffset, input.length);
      yield* isZip(bytes)
        ? this.#zip(bytes, origin)
        : this.#json(
            { name: origin, size: bytes.length, read: () => [bytes] },
            origin,
            finderIn(() => []),
          );
    } else if (input === '-') yield* this.#stream(process.stdin, origin);
    else if (fs.statSync(input).isDirectory()) yield* this.#folder(input);
    else if (fs.statSync(input).isFIFO()) yield* this.#stream(fs.createReadStream(input), origin);
    else if (isManifest(input) && readJson(input, manifestSchema)) yield* this.#manifest(input);
    else if (!isLoginData(input)) yield* this.#file(input, false);
  }

  async *#stream(stream: NodeJS.ReadableStream, origin: string): AsyncGenerator<Entry> {
    const rest = stream[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
    const { value: first = Buffer.alloc(0) } = await rest.next();
    async function* read() {
      yield first;
      yield* rest;
    }
    if (!isZip(first))
      return yield* this.#json(
        { name: origin, size: 0, read },
        origin,
        finderIn(() => []),
      );
    // A zip is read from its end.
    const spooled = this.spool(read());
    this.#cleanups.push(spooled.remove);
    yield* this.#zip(await spooled.path, origin);
  }

  /** The manifest's links are never followed: its parts must lie beside it. */
  async *#manifest(file: string, readsParts = true): AsyncGenerator<Entry> {
    for (const { category, filename } of readJson(file, manifestSchema)?.data_files ?? []) {
      if (category !== 'conversations' || !filename) continue;
      const part = path.join(path.dirname(file), path.basename(filename));
      if (fs.existsSync(part)) {
        if (readsParts) yield* this.#guarded(part, this.#file(part, false));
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
    for (const file of walk(folder, (name) => mayHoldChats(name) || isManifest(name), isChatFolder)) {
      yield* isManifest(file) && readJson(file, manifestSchema)
        ? this.#manifest(file, false)
        : this.#guarded(file, this.#file(file, true));
    }
  }

  async *#file(file: string, isOptional: boolean): AsyncGenerator<Entry> {
    const [head, tail] = await withFile(file, (open) =>
      [0, Math.max(0, open.size - 1024)].map((start) => readRange({ source: open, start, end: start + 1024 })),
    );
    if (head && isZip(head)) return yield* this.#zip(file, file);
    // Found now, a cut-off export is refused before any of its chats is written.
    if (/^\s*\[\s*\{/.test(String(head)) && !/(^|\])\s*$/.test(String(tail))) throw cutOff();
    const beside = ['chat-images.zip', 'files'].map((name) => path.join(path.dirname(file), name));
    yield* this.#json(
      fileMember(file),
      file,
      finderAt(beside, (zip) => this.#openZip(zip)),
      isOptional,
    );
  }

  async #openZip(source: string | Buffer): Promise<Member[]> {
    const { members, close } = await (await import('./zip.ts')).openZip(source);
    this.#cleanups.push(close);
    return members;
  }

  async *#zip(source: string | Buffer, origin: string): AsyncGenerator<Entry> {
    const members = await this.#openZip(source);
    const findFile = finderIn(() => members);
    for (const member of members) {
      if (
        !/\.json$/i.test(member.name) ||
        !mayHoldChats(member.name) ||
        !member.name.split('/').slice(0, -1).every(isChatFolder)
      )
        continue;
      const place = `${origin}: ${member.name}`;
      yield* this.#guarded(place, this.#json(member, place, findFile, true));
    }
  }

  /** JSON that turned up in a folder or a zip `isOptional`: it need not be a chat. */
  async *#json(member: Member, origin: string, findFile: FileFinder, isOptional = false): AsyncGenerator<Entry> {
    const splitter = new Splitter();
    let seen = 0;
    let foreign: NotAChat | undefined;
    this.progress.total += member.size;
    for await (const chunk of member.read()) {
      this.progress.done += chunk.length;
      for (const element of splitter.push(chunk)) {
        const raw = new RawChat(element, origin, this.#given ?? findFile);
        let entry: Entry;
        try {
          const summary = raw.summarize();
          entry = summary ? { kind: 'chat', raw, summary } : { kind: 'shell' };
        } catch (error) {
          // A file with no chat in it gets one message, and not one for each of its values.
          if (error instanceof NotAChat && !seen) {
            foreign ??= error;
            continue;
          }
          entry = {
            kind: 'failure',
            origin: seen ? `${origin}: conversation ${seen + 1}` : origin,
            message: describeFailure(error),
          };
        }
        seen++;
        yield entry;
      }
    }
    if (foreign && (seen || !isOptional)) throw foreign;
    splitter.end();
  }
}
