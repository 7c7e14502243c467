import { INPUT } from '../limits.ts';
import { Refusal } from '../refusal.ts';
import { BACKSLASH, firstStop, QUOTE, stopsIn } from './sketch/skip.ts';

export const tooDeep = () =>
  new Refusal(`JSON is nested more than ${INPUT.nesting} levels deep, which is cdce's limit`);

/** The index of the quote that closes a string; past the end where it is still open, and one further inside an escape. */
function closingQuote(bytes: Uint8Array, words: DataView, from: number): number {
  const { length } = bytes;
  let at = from;
  while (at < length) {
    if (at + 4 <= length) {
      const stops = stopsIn(words.getInt32(at, true));
      at += stops ? firstStop(stops) : 4;
      if (!stops) continue;
    }
    const byte = bytes[at];
    if (byte === QUOTE) break;
    at += byte === BACKSLASH ? 2 : 1;
  }
  return at;
}

/** Follows strings and brackets through JSON that arrives in pieces. It finds where values end; it does not validate. */
export class Nesting {
  depth = 0;
  /** How many objects and lists have begun. */
  opened = 0;
  /** Where a string is open at the end of a piece: how many bytes of the next belong to an escape. Otherwise -1. */
  #carry = -1;

  constructor(
    private readonly onTooDeep = (): void => {
      throw tooDeep();
    },
  ) {}

  /** Reads on from `from`, and returns the index of the next bracket that leads to or from a depth under `shallow`, or -1. */
  nextBracket(bytes: Uint8Array, from: number, shallow: number): number {
    const { length } = bytes;
    const words = new DataView(bytes.buffer, bytes.byteOffset, length);
    let at = this.#carry < 0 ? from : closingQuote(bytes, words, from + this.#carry) + 1;
    this.#carry = -1;
    while (at < length) {
      const byte = bytes[at++] as number;
      if (byte === QUOTE) at = closingQuote(bytes, words, at) + 1;
      else if ((byte | 0x20) === 0x7b) {
        if (this.depth === INPUT.nesting) this.onTooDeep();
        this.opened++;
        if (this.depth++ < shallow) return at - 1;
      } else if ((byte | 0x20) === 0x7d && --this.depth < shallow) return at - 1;
    }
    this.#carry = at - length - 1;
    return -1;
  }
}

/** Refuses JSON that would exhaust memory in the parser, or the stack in whatever walks it. */
export function assertShallow(bytes: Uint8Array): void {
  const nesting = new Nesting();
  nesting.nextBracket(bytes, 0, -(2 ** 29));
  if (nesting.opened > INPUT.containers)
    throw new Refusal(
      `a line holds more than ${INPUT.containers / 1e6} million objects and lists, which is cdce's limit`,
    );
}
