import { INPUT } from './limits.ts';
import { Refusal } from './refusal.ts';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

export const tooDeep = () =>
  new Refusal(`JSON is nested more than ${INPUT.nesting} levels deep, which is cdce's limit`);

/** Follows strings and brackets through JSON that arrives in pieces. It finds where values end; it does not validate. */
export class Nesting {
  depth = 0;
  #inString = false;
  #escaped = false;

  /** Reads on from `from`, and returns the index of the next bracket that leads to or from a depth under `shallow`, or -1. */
  nextBracket(bytes: Uint8Array, from: number, shallow: number): number {
    const { length } = bytes;
    let { depth } = this;
    let inString = this.#inString;
    let at = this.#escaped ? from + 1 : from;
    let found = -1;
    while (at < length) {
      const byte = bytes[at++] as number;
      if (inString) {
        if (byte === QUOTE) inString = false;
        else if (byte === BACKSLASH) at++;
      } else if (byte === QUOTE) inString = true;
      else if ((byte | 0x20) === 0x7b) {
        if (depth === INPUT.nesting) throw tooDeep();
        if (depth++ < shallow) found = at - 1;
      } else if ((byte | 0x20) === 0x7d && --depth < shallow) found = at - 1;
      if (found >= 0) break;
    }
    this.depth = depth;
    this.#inString = inString;
    this.#escaped = at > length;
    return found;
  }
}

/** Refuses JSON that would exhaust memory in the parser, or the stack in whatever walks it. */
export function assertShallow(bytes: Uint8Array): void {
  new Nesting().nextBracket(bytes, 0, Number.NEGATIVE_INFINITY);
}
