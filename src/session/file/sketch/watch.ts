const SLOT_BITS = 18;
const hashOf = (first: number, second: number) => Math.imul(Math.imul(first, 0x9e3779b1) ^ second, 0x85ebca6b) >>> 2;

/** The escape of a character that ids and names are made of. No JSON writer in use makes one. */
export const DISGUISE = /\\u00(2d|3\d|4[1-9a-f]|5[\daf]|6[1-9a-f]|7[\da])/i;

/** Notices ids among the strings that are stepped over, by a hash of their first eight bytes. */
class Watch {
  /** Once in a long while, another string is counted too. */
  sightings = 0;
  /** A letter or a digit was written as an escape, where a search of the bytes would miss it. */
  hasSeenDisguise = false;
  readonly #hashes = new Set<number>();
  /** Spares most strings the look in the set. */
  readonly #slots = new Uint8Array(2 ** SLOT_BITS);

  /** Returns false where an id is too short to be watched for, or could be written with escapes. */
  start(ids: readonly string[]): boolean {
    [this.sightings, this.hasSeenDisguise] = [0, false];
    this.#hashes.clear();
    this.#slots.fill(0);
    if (!ids.every((id) => /^[\w-]{8}/.test(id))) return false;
    for (const id of ids) {
      const bytes = Buffer.from(id);
      const hash = hashOf(bytes.readInt32LE(0), bytes.readInt32LE(4));
      this.#hashes.add(hash);
      this.#slots[hash >>> (30 - SLOT_BITS)] = 1;
    }
    return true;
  }

  look(first: number, second: number): void {
    const hash = hashOf(first, second);
    if (this.#slots[hash >>> (30 - SLOT_BITS)] && this.#hashes.has(hash)) this.sightings++;
  }
}

export const watch = new Watch();
