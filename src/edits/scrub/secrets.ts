import { Refusal } from '../../session/refusal.ts';
import { looksRandom } from '../../session/secrets/looks.ts';
import { openingOf } from '../../session/secrets/mask.ts';
import type { Sighting } from '../../session/secrets/rules.ts';
import { asBytes, fromBytes } from '../../session/text/bytes.ts';

export interface Secret {
  kind: string;
  masked: string;
  /** Nothing else looks like it, so it cannot be an id that the format needs. */
  isDistinct: boolean;
}

export type ByteOrder = 'little' | 'big';

/** A string of bytes to look for: a secret, another spelling of it, or one line of it. */
export interface Needle {
  secret: Secret;
  value: string;
  /** Other secrets of its kind start with as many of the same characters. */
  open: number;
  /** The shortest piece of it that counts wherever it stands. */
  shortest: number;
  /** Other secrets may hold the whole of it too. */
  isShared?: boolean;
  /** It is spelt in this UTF-16, and counts only whole. */
  wide?: ByteOrder;
  /** For one that could be anything else: whether it is the secret between these. */
  fits?: ((before: string, after: string) => boolean) | undefined;
}

export const SHORTEST_PIECE = 12;
const SHORTEST_TEXT = 4;
const SHORTEST_KEY_PIECE = 24;
/** From this length on, the last four characters tell which key it is, and give nothing away. */
const TELLS_ENDING = 30;
const HIDDEN = '********';

const isWholeWord = (before: string, after: string) => !/[A-Za-z\d]$/.test(before) && !/^[A-Za-z\d]/.test(after);
const isAsPassword = (before: string, after: string) =>
  (before.endsWith(':') && after.startsWith('@')) ||
  (/(?:(?:pass(?:word|wd)?|pwd)(?:\W{1,4}| is \W?)| -p ?)$/i.test(before) && isWholeWord('', after));
const isLastKeyLine = (_: string, after: string) => /^[^A-Za-z]*-----END/.test(after);

/** To erase every "garden" because one database has it as its password would cost the conversation. */
function fitOf(value: string): Needle['fits'] {
  if (value.length < 6 || /^(?:[A-Z]?[a-z]{1,11}|\d{1,8})$/.test(value)) return isAsPassword;
  return value.length < SHORTEST_PIECE ? (before, after) => isWholeWord(before.replace(/-p$/, ''), after) : undefined;
}

/** As it stands, and as it reads outside or inside a URL. */
function spellingsOf(value: string): string[] {
  const hex = (byte: string) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  const plain = value.replace(/%[\dA-Fa-f]{2}/g, (code) => String.fromCharCode(Number.parseInt(code.slice(1), 16)));
  const encoded = [/[^\w.~-]/g, /[^\w.~!*'()-]/g].map((reserved) => plain.replace(reserved, hex));
  return [...new Set([value, plain, ...encoded])].filter((spelling) => spelling === value || spelling.length > 3);
}

export function asUtf16(text: string, order: ByteOrder): string {
  const bytes = Buffer.from(text, 'utf16le');
  return (order === 'big' ? bytes.swap16() : bytes).toString('latin1');
}

/** The secrets of one run. They are held in memory alone. */
export class Secrets {
  readonly #needles = new Map<string, Needle>();
  readonly #keys = new WeakMap<string[], Secret>();

  get needles(): Needle[] {
    return [...this.#needles.values()];
  }

  get all(): Secret[] {
    return [...new Set(this.needles.map(({ secret }) => secret))];
  }

  addText(text: string, place: number): void {
    if (text.trim().length < SHORTEST_TEXT)
      throw new Refusal(`a text to erase needs ${SHORTEST_TEXT} characters or more, or it would match all over`);
    const secret = { kind: 'given text', masked: `number ${place}`, isDistinct: false };
    // A piece of a sentence or of an address is no secret by itself.
    const shortest = /^[\w+/=-]+$/.test(text.trim()) && looksRandom(text) ? 16 : Number.POSITIVE_INFINITY;
    for (const form of [text, text.normalize('NFC'), text.normalize('NFD')])
      for (const value of spellingsOf(asBytes(form.trim()))) this.#add({ secret, value, open: 0, shortest });
  }

  addFound(found: Sighting): void {
    const { kind, form, open, key } = found;
    // A slice would keep the whole line alive.
    const value = Buffer.from(found.value, 'latin1').toString('latin1');
    const known = this.#needles.get(value)?.secret;
    if (known?.kind === 'given text' && form !== 'value') known.isDistinct = true;
    if (known) return;
    const ending = value.length >= TELLS_ENDING && !kind.startsWith('password') && !key ? value.slice(-4) : '';
    const own = {
      kind,
      masked: openingOf(found) + HIDDEN + ending,
      isDistinct: form !== 'value' || isUnlikeAnId(value),
    };
    if (key) {
      // A diff's mark may have been read as part of a line, and keys of one kind can share their first.
      const lines = key.slice(key.length > 1 ? 1 : 0).flatMap((line) => [line, line.slice(1), `+${line}`]);
      const secret = this.#keys.get(key) ?? lines.map((line) => this.#needles.get(line)?.secret).find(Boolean) ?? own;
      this.#keys.set(key, secret);
      const fits = value.length < SHORTEST_PIECE ? isLastKeyLine : undefined;
      this.#add({ secret, value, open, shortest: SHORTEST_KEY_PIECE, fits, isShared: open > 0 && key.length > 2 });
      return;
    }
    const shortest = form === 'token' || looksRandom(value) ? SHORTEST_PIECE : Number.POSITIVE_INFINITY;
    for (const spelling of spellingsOf(value))
      this.#add({ secret: own, value: spelling, open, shortest, fits: fitOf(spelling) });
  }

  #add(needle: Needle): void {
    const text = fromBytes(needle.value);
    // UTF-16 is searched without its NUL bytes, which leaves Latin-1. Other letters have none.
    const others: Needle[] = /[\u0100-\uffff]/.test(text)
      ? (['little', 'big'] as const).map((wide) => ({ ...needle, value: asUtf16(text, wide), wide }))
      : [{ ...needle, value: text }];
    for (const one of [needle, ...(text.includes('\ufffd') ? [] : others)])
      if (!this.#needles.has(one.value)) this.#needles.set(one.value, one);
  }
}

const isUnlikeAnId = (value: string) => looksRandom(value) && !/^(?:[\da-f-]{36}|(?:msg|toolu|req)_\w+)$/.test(value);
