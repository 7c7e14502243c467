import { createCipheriv, createHmac } from 'node:crypto';
import { textTokens } from '../../session/record/tokens.ts';

/** With no vowel, filler spells no word, no literal and no date. */
const LETTERS = 'bcdfghjklmnpqrstvwxz';
const DIGITS = '0123456789';
/** Printers' stand-in for a missing character: three bytes, one UTF-16 unit. */
const WIDE = '〓';
/** So many characters tell one text from another. The rest is padding. */
const HEAD = 14;
/** Up to this length, chance alone would give two texts the same filler. */
const SHORT = 8;
/** Under these sizes, filler shows nothing of a text's tokens, and nothing of its script. */
const [WEIGHED_BYTES, SCRIPT_BYTES] = [32, 256];
/** What the estimate gives one character of padding that makes few tokens, and of padding that makes many. */
const WEIGHTS = { spaced: [0.136, 0.827], solid: [0.09, 0.93] } as const;
const UUID_DIGITS = 32;

/** The bytes that a text takes between the quotes of a JSON string. */
export const jsonBytes = (text: string) => Buffer.byteLength(JSON.stringify(text)) - 2;

/**
 * Makes up replacements. Each depends on a whole value and the key, so equal values stay equal, and it shows nothing
 * of the value but its size.
 */
export class Filler {
  readonly #key: Buffer;
  readonly #cipher;
  readonly #short = new Map<string, string>();
  readonly #taken = new Set<string>();
  /** The units of padding. They too come from the key, so that no text has them by chance. */
  readonly #light: string;
  readonly #heavy: string;
  #noises = 0;

  constructor(key: Buffer) {
    this.#key = key;
    this.#cipher = createCipheriv('aes-256-ecb', this.digest('uuids', 'key'), null).setAutoPadding(false);
    const seed = this.digest('padding', '');
    this.#light = spelt(seed, 12, LETTERS);
    this.#heavy = [...this.#light.slice(0, 4)]
      .map((letter, at) => letter + spelt(seed.subarray(12 + at), 1, DIGITS))
      .join('');
  }

  digest(purpose: string, value: string | Buffer): Buffer {
    return createHmac('sha256', this.#key).update(`${purpose}:`).update(value).digest();
  }

  /** Filler of `bytes` bytes with about the text's tokens. A lone surrogate stays one. */
  text(text: string, bytes = jsonBytes(text)): string {
    if (!text.trim()) return text;
    if (!text.isWellFormed()) return `${this.#filled(text, bytes - 6)}\ud83d`;
    return this.#filled(text, bytes);
  }

  /** For text that nothing is compared with. It is never the same twice, so that repeats do not show. */
  noise(text: string): string {
    const letters = spelt(this.digest('noise', String(this.#noises++)), Math.min(text.length, HEAD), LETTERS);
    return (text.length > 4 && /[ \xe3-\xed]/.test(text) ? spaced(letters) : letters).padEnd(text.length, this.#light);
  }

  /** Short filler as it is at one place of a list. Otherwise a list of letters, words or codes would be a simple cipher. */
  varied(filler: string, place: number): string {
    if (!place || filler.length > SHORT || !/^([b-z ]+|\d+)$/.test(filler)) return filler;
    const steps = this.digest('place', String(place));
    return filler.replace(/[^ 0]/g, (mark, at: number) => {
      const alphabet = mark > '9' ? LETTERS : DIGITS.slice(1);
      return alphabet.charAt((alphabet.indexOf(mark) + steps.readUInt8(at)) % alphabet.length);
    });
  }

  /** Another number with as many digits. */
  number(literal: string): string {
    return literal.replace(/^(-?)(\d+)(?:\.(\d+))?/, (_, sign: string, whole: string, fraction = '') => {
      const digits = this.#distinct(`#${literal}`, whole.length + fraction.length, (seed, length) => {
        const first = length > 1 ? DIGITS.slice(1) : DIGITS;
        return spelt(seed, 1, first) + spelt(seed.subarray(1), length - 1, DIGITS);
      });
      return sign + (fraction ? `${digits.slice(0, whole.length)}.${digits.slice(whole.length)}` : digits);
    });
  }

  /** Each digit is enciphered under those before it, so that a uuid that is cut off stays the start of its whole form. */
  uuid(start: string): string {
    const digits = start.replaceAll('-', '');
    const packed = Buffer.from(digits.padEnd(UUID_DIGITS, '0'), 'hex');
    const prefixes = Buffer.alloc(UUID_DIGITS * 16);
    for (let at = 0; at < digits.length; at++) {
      const [block, whole] = [at * 16, at >> 1];
      for (let byte = 0; byte < whole; byte++) prefixes[block + byte] = packed[byte] as number;
      prefixes[block + whole] = at & 1 ? ((packed[whole] as number) & 0xf0) | 1 : 0x10;
    }
    const pads = this.#cipher.update(prefixes);
    const hex = packed.map(
      (byte, at) => byte ^ ((pads[at * 32] as number) << 4) ^ ((pads[at * 32 + 16] as number) & 15),
    );
    return Buffer.from(hex)
      .toString('hex')
      .replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-')
      .slice(0, start.length);
  }

  #filled(text: string, bytes: number): string {
    // Salvage keeps broken text only where it has words.
    const isSpaced = bytes > 4 && /[ \u3000-\ud7ff]/.test(text);
    const head = (seed: Buffer, length: number) => {
      const letters = spelt(seed, Math.min(length, HEAD), LETTERS);
      return isSpaced ? spaced(letters) : letters;
    };
    if (bytes < WEIGHED_BYTES)
      return bytes > 0 ? this.#distinct(`"${text}`, bytes, head).padEnd(bytes, this.#light) : '';

    const seed = this.digest('text', text);
    const wide = bytes < SCRIPT_BYTES ? 0 : Math.min(Buffer.byteLength(text) - text.length, bytes - HEAD) >> 1;
    const wideCount = Math.min(wide, Math.floor((bytes - HEAD) / 3));
    const room = bytes - HEAD - 3 * wideCount;
    // A few tokens more or fewer, so that the exact count cannot confirm a guess.
    const tokens = textTokens(text) + (seed.readUInt8(31) % 7) - 3 - HEAD * 0.19 - wideCount * 1.2;
    const [least, most] = WEIGHTS[isSpaced ? 'spaced' : 'solid'];
    const gap = isSpaced ? ' ' : '';
    const heavyRoom = Math.max(0, Math.min(room, Math.round((tokens - least * room) / (most - least))));
    const padding = ''.padEnd(room - heavyRoom, this.#light + gap) + ''.padEnd(heavyRoom, this.#heavy + gap);
    return head(seed, HEAD) + WIDE.repeat(wideCount) + padding;
  }

  /** What `make` spells from the value's digest. A short one is no other value's, and not the value itself. */
  #distinct(value: string, length: number, make: (seed: Buffer, length: number) => string): string {
    if (length > SHORT) return make(this.digest('value', value), length);
    let made = this.#short.get(`${length}${value}`);
    for (let attempt = 0; made === undefined; attempt++) {
      // It grows only once there are no short ones left.
      const next = make(this.digest(String(attempt), value), length + (attempt >> 7));
      if (!this.#taken.has(next) && next !== value.slice(1)) made = next;
    }
    this.#short.set(`${length}${value}`, made);
    this.#taken.add(made);
    return made;
  }
}

const spaced = (letters: string) =>
  `${letters.slice(0, letters.length >> 1)} ${letters.slice((letters.length >> 1) + 1)}`;

function spelt(seed: Buffer, length: number, alphabet: string): string {
  let text = '';
  for (let at = 0; at < length; at++) text += alphabet[(seed[at % seed.length] as number) % alphabet.length];
  return text;
}
