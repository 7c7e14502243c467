import { Nesting, tooDeep } from '../../session/file/nesting.ts';
import { INPUT, MIB } from '../../session/limits.ts';
import { Refusal } from '../../session/refusal.ts';

/** One top-level value of a JSON stream, or one element of its top-level array. */
export interface Element {
  bytes: Buffer;
  /** Where each array or object directly inside it opens and closes, in turn. */
  nested: number[];
  /** How many objects and lists it holds, at any depth. */
  containers: number;
  /** It is past a limit, and its bytes are not all there. */
  refusal?: Refusal | undefined;
}

const OPEN_ARRAY = 0x5b;
export const cutOff = () => new Refusal('the JSON is cut off before its end; download or export it again');
const tooLarge = () =>
  new Refusal(`one conversation is larger than ${INPUT.chatBytes / MIB} MiB, which is cdce's limit`);
const notJson = () => new Refusal('not JSON: there is stray text between its values, such as a trailing comma');

function refuseOtherFormats(head: Buffer): never {
  const text = head.toString('latin1', 0, 200);
  if (/^(\xff\xfe|\xfe\xff)/.test(text)) throw new Refusal('the file is UTF-16 text; save it as UTF-8');
  if (/^\s*<(!doctype|html)/i.test(text))
    throw new Refusal('this is a web page, not a conversation; the download probably hit a login page');
  throw new Refusal(
    head.includes(0)
      ? 'this is a binary file, not a claude.ai conversation'
      : 'not JSON: it starts with other text, such as a comment or a code fence, where { or [ belongs',
  );
}

/** Cuts a stream of JSON into its elements without parsing them, so that only one is in memory at a time. */
export class Splitter {
  readonly #nesting = new Nesting(() => this.#refuse(tooDeep));
  /** The depth at which elements stand: 1 inside a top-level array. Undefined until the first byte of JSON. */
  #level: number | undefined;
  /** The element so far. One buffer serves them all. */
  #held = Buffer.alloc(0);
  #size = 0;
  #nested: number[] = [];
  #gap = '';
  #isFirst = true;
  #refusal: Refusal | undefined;

  *push(chunk: Buffer): Generator<Element> {
    let from = 0;
    if (this.#level === undefined) {
      from = chunk.findIndex((byte) => ![0x20, 0x0a, 0x0d, 0x09, 0xef, 0xbb, 0xbf].includes(byte));
      if (from < 0) return;
      if (((chunk[from] ?? 0) | 0x20) !== 0x7b || chunk[from + 1] === 0) refuseOtherFormats(chunk);
      this.#level = chunk[from] === OPEN_ARRAY ? 1 : 0;
    }
    const level = this.#level;
    const nesting = this.#nesting;
    for (let at = from - 1; ; ) {
      const before = nesting.depth;
      at = nesting.nextBracket(chunk, at + 1, level + 2);
      if (at < 0) break;
      const opens = ((chunk[at] ?? 0) | 0x20) === 0x7b;
      const depth = opens ? nesting.depth - 1 : nesting.depth;
      if (depth < 0) throw notJson();
      if (depth > level) {
        if (!this.#refusal) this.#nested.push(this.#size + at - from);
      } else if (depth === level && !opens) {
        const bytes = this.#take(chunk.subarray(from, at + 1));
        yield { bytes, nested: this.#nested, containers: nesting.opened, refusal: this.#refusal };
        [this.#size, this.#nested, this.#refusal, nesting.opened, from] = [0, [], undefined, 0, at + 1];
      } else {
        yield* this.#closeGap(chunk.toString('latin1', from, at), before, depth === level);
        from = depth === level ? at : at + 1;
      }
    }
    if (nesting.depth <= level) this.#gap = (this.#gap + chunk.toString('latin1', from)).replace(/\s+/g, ' ');
    else this.#hold(chunk.subarray(from));
    if (this.#gap.length > MIB) throw notJson();
  }

  end(): void {
    if (this.#level === undefined) throw new Refusal('the file is empty');
    if (this.#nesting.depth) throw this.#refusal ?? cutOff();
    if (this.#gap.trim()) throw notJson();
  }

  /** In an array, an element fails alone. */
  #refuse(refusal: () => Refusal) {
    this.#refusal ??= refusal();
    if (!this.#level) throw this.#refusal;
  }

  #hold(piece: Buffer) {
    const size = this.#size + piece.length;
    if (size > INPUT.chatBytes) this.#refuse(tooLarge);
    if (this.#refusal) return;
    if (size > this.#held.length) {
      // Generous, since memory that is never written costs nothing.
      const larger = Buffer.allocUnsafeSlow(Math.min(Math.max(size * 4, 16 * MIB), INPUT.chatBytes));
      this.#held.copy(larger, 0, 0, this.#size);
      this.#held = larger;
    }
    this.#size += piece.copy(this.#held, this.#size);
  }

  /** The element that ends with `last`. A large one takes the buffer along, which spares a copy. */
  #take(last: Buffer): Buffer {
    if (this.#size < MIB) return Buffer.concat([this.#held.subarray(0, this.#size), last]);
    this.#hold(last);
    const bytes = this.#held.subarray(0, this.#size);
    this.#held = Buffer.alloc(0);
    return bytes;
  }

  /** Checks the text between brackets. In the array, a value that is no object is an element too, to fail by itself. */
  *#closeGap(rest: string, depth: number, beforeElement: boolean): Generator<Element> {
    const gap = this.#gap + rest;
    const isFirst = this.#isFirst;
    this.#gap = '';
    this.#isFirst = !beforeElement;
    if (!depth) {
      if (gap.trim()) throw notJson();
      return;
    }
    let values: unknown[];
    try {
      values = JSON.parse(`[${isFirst ? '' : '[]'}${gap}${beforeElement ? '[]' : ''}]`);
    } catch {
      throw notJson();
    }
    for (const value of values)
      if (!Array.isArray(value))
        yield { bytes: Buffer.from(JSON.stringify(value), 'latin1'), nested: [], containers: 0 };
  }
}
