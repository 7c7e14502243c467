import { isUtf8 } from 'node:buffer';
import { extentOf } from '../../session/file/salvage/extent.ts';
import { parsed } from '../../session/file/salvage/piece.ts';
import { tryParse } from '../../session/json.ts';
import { SYNTHETIC_MODEL } from '../../session/record/record.ts';
import { asBytes, asJsonBytes, fromBytes } from '../../session/text/bytes.ts';
import { nextQuote } from '../../session/text/json-text.ts';
import { ANYWHERE, OPAQUE, RECORD, type Shape } from './format.ts';
import { type Replacer, spelling } from './replacer.ts';

// Like salvage, this works on strings of bytes (latin1). It goes from quote to quote, so that it needs no valid JSON.

const TOKEN = /[{}[\],:]|[^ \t\r\n{}[\],:]+/g;
const NUMBER = /^-?\d+(\.\d+)?([eE][+-]?\d{1,3})?$/;
const LITERALS = ['true', 'false', 'null', 'True', 'False', 'None', 'NaN', 'undefined'];
/** What can stand between two strings. A bare word after a colon is a value that something spoilt. */
const BETWEEN_STRINGS = /[ \t\r\n{}[\],:]+|-?\d[\d.eE+-]*|true|false|null|(?<=: ?)\w{1,12}(?=[,}\]]|$)/g;
/** The structure that runs into a string whose quote is lost. */
const MARKS = String.raw`(?:[ {}[\],:]|(?<=:)(?:null|true|false|\d{1,9})(?=[,}\]]))`;
const [LEADING_MARKS, TRAILING_MARKS] = [new RegExp(`^${MARKS}{0,40}`), new RegExp(`${MARKS}*$`)];
const NEEDS_DECODING = /[^ -[\]-~]/;
const NEEDS_ENCODING = /[^ !#-[\]-~]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON allows none in a string
const NOT_JSON = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})|(\\|[\x00-\x1f])/g;
/** A cut inside a literal or an escape leaves this much that is not JSON. */
const CUT_BYTES = 6;
/** By these, at any depth, checks tell that a broken line held a message. */
const MESSAGE_KEYS = new Set(['parentUuid', 'uuid', 'message', 'content', 'text']);
/** Short strings recur. Each keeps its whole line in memory, so they are forgotten after so much text. */
const MEMO = { stringBytes: 120, textBytes: 2 ** 20 };
const ERROR: Shape = { kind: 'error' };

const isStructure = (part: string) =>
  /^\s*(?:[{}[\],:]|(?:null|true|false)\s*$)/.test(part) && !part.replace(BETWEEN_STRINGS, '');

function isRecordedError(text: string): boolean {
  if (!text.includes('"isApiErrorMessage"')) return false;
  const record = parsed(text);
  if (record) return record.isApiErrorMessage === true && record.type === 'assistant';
  return /"isApiErrorMessage":\s*true/.test(text) && text.includes(`"${SYNTHETIC_MODEL}"`);
}

/** Where in the format a text has got to. */
class Place {
  readonly #open: { shape: Shape; isObject: boolean; items: number }[] = [];
  /** The shape of the next value. */
  shape: Shape;
  awaitsKey = false;
  #isKnownKey = false;

  constructor(
    top: Shape,
    /** Brackets may be lost or astray, so a key of the format counts wherever it stands. */
    readonly isUnsure = false,
    readonly isBroken = false,
  ) {
    this.shape = top;
  }

  get holder(): Shape {
    return this.#open.at(-1)?.shape ?? ANYWHERE;
  }

  pass(mark: string): void {
    if (mark === '{' || mark === '[') this.#open.push({ shape: this.shape, isObject: mark === '{', items: 0 });
    else if (mark === '}' || mark === ']') this.shape = this.#open.pop()?.shape ?? OPAQUE;
    const inner = this.#open.at(-1);
    if (inner && mark === ',') inner.items++;
    this.awaitsKey = mark === '{' || (mark === ',' && inner?.isObject !== false);
  }

  /** The next value's place in a list, or among keys, of the user's own. Zero where it is a field of the format. */
  get item(): number {
    const inner = this.#open.at(-1);
    const { kind, words, keepsNumbers } = this.shape;
    return !inner || kind === 'id' || words || keepsNumbers || (inner.isObject && this.#isKnownKey) ? 0 : inner.items;
  }

  /** Moves to a key's value, and says whether the key is the format's. */
  enter(key: string): boolean {
    const { keys, keepsSlips, others = OPAQUE } = this.holder;
    const known =
      keys?.get(key) ??
      (this.isUnsure ? ANYWHERE.keys?.get(key) : undefined) ??
      (keys && keepsSlips ? keys.get(spelling(key, keys.keys()) ?? '') : undefined);
    const isToolsOwn = this.isUnsure && known?.keepsNumbers && this.#open.some(({ shape }) => shape.kind === 'json');
    this.shape = isToolsOwn ? OPAQUE : (known ?? others);
    this.#isKnownKey = Boolean(known);
    return Boolean(known) || (this.isBroken && MESSAGE_KEYS.has(key));
  }
}

/** Replaces all that is not the format's in a record, or in what is left of one. Every part keeps its place. */
export class Masker {
  readonly #memos = new Map<Shape, Map<string, string>>();
  #remembered = 0;

  constructor(readonly replacer: Replacer) {}

  /** For valid JSON. */
  whole(text: string, top: Shape = RECORD): string {
    return this.#masked(text, new Place(top));
  }

  broken(text: string): string {
    if (!text.includes('"') && !isStructure(text)) return this.replacer.filler.noise(text);
    const opens = /^\s*\{/.test(text);
    const { end, open } = extentOf(text, 0);
    const isSound = opens && text.length - end < (open.length ? CUT_BYTES : 1) && !text.includes('"', end);
    const isRecord =
      /^\s*\{\s*"(?:parentUuid|type)"/.test(text) && !/^\s*\{\s*"type":\s*"(?:text|tool_|image|thinking)/.test(text);
    return this.#masked(text, new Place(isRecord ? RECORD : ANYWHERE, !isSound, true));
  }

  #masked(text: string, place: Place): string {
    if (this.#remembered > MEMO.textBytes) {
      this.#memos.clear();
      this.#remembered = 0;
    }
    this.#remembered += text.length;
    const isError = isRecordedError(text);
    let result = '';
    let isAfterString = true;
    /** What a string has become shorter by. It follows as white space. */
    let slack = 0;
    for (let at = 0, end = -1; end < text.length; at = end + 1) {
      end = nextQuote(text, at);
      const part = text.slice(at, end);
      const isClosed = end < text.length;
      if (isAfterString && (!place.isUnsure || isStructure(part))) {
        result += ' '.repeat(slack) + this.#structure(part, place);
        isAfterString = false;
        slack = 0;
      } else {
        const isAstray = place.isUnsure && !isStructure(text.slice(end + 1, nextQuote(text, end + 1)));
        const lead = isAfterString ? (LEADING_MARKS.exec(part)?.[0] ?? '') : '';
        const trail = isAstray ? (TRAILING_MARKS.exec(part.slice(lead.length).slice(-40))?.[0] ?? '') : '';
        const body = part.slice(lead.length, part.length - trail.length);
        if (lead) result += this.#structure(lead, place);
        const isKey =
          isColonNext(text, trail ? end - trail.length : end + 1) || (isAstray && !!ANYWHERE.keys?.has(body));
        const shape = isError && place.shape.kind === 'speech' ? ERROR : place.shape;
        const masked =
          isKey || (!isClosed && !isAfterString && place.awaitsKey)
            ? this.#key(body, place, isClosed)
            : this.replacer.filler.varied(this.#string(body, shape, isClosed), place.item);
        result += masked;
        if (trail) result += this.#structure(trail, place);
        isAfterString = true;
        slack += Math.max(0, body.length - masked.length);
      }
      if (isClosed) result += '"';
    }
    return result;
  }

  #structure(part: string, place: Place): string {
    if (part === ':' || part === ',') {
      place.pass(part);
      return part;
    }
    return part.replace(TOKEN, (token) => {
      if (token.length === 1 && '{}[],:'.includes(token)) place.pass(token);
      else if (NUMBER.test(token))
        return this.replacer.filler.varied(this.replacer.number(token, place.shape), place.item);
      else if (!LITERALS.some((literal) => literal.startsWith(token))) return this.#string(token, OPAQUE, true);
      return token;
    });
  }

  #key(raw: string, place: Place, isClosed: boolean): string {
    const keys = isClosed ? [] : [...(place.holder.keys?.keys() ?? [])];
    return place.enter(raw) || keys.some((key) => key.startsWith(raw)) ? raw : this.#string(raw, OPAQUE, true);
  }

  #string(raw: string, shape: Shape, isClosed: boolean): string {
    if (raw.length > MEMO.stringBytes || !isClosed || shape.kind === 'media')
      return this.#replaced(raw, shape, isClosed);
    const memo = this.#memos.get(shape) ?? new Map<string, string>();
    let masked = memo.get(raw);
    if (masked !== undefined) return masked;
    masked = this.#replaced(raw, shape, true);
    this.#memos.set(shape, memo.set(raw, masked));
    return masked;
  }

  #replaced(raw: string, shape: Shape, isClosed: boolean): string {
    let text: unknown = raw;
    if (NEEDS_DECODING.test(raw)) {
      const bytes = Buffer.from(raw, 'latin1');
      if (!isUtf8(bytes)) return this.#withBadByte(raw, shape);
      text = tryParse(`"${bytes.toString()}"`);
    }
    if (typeof text !== 'string') return this.#withBadCharacter(raw, shape);
    const masked =
      shape.kind === 'json' && /^\s*[{["\d]|^(true|false|null)$/.test(text) && tryParse(text) !== undefined
        ? fromBytes(this.whole(asBytes(text), shape))
        : this.replacer[isClosed ? 'string' : 'start'](text, shape);
    if (masked === text) return raw;
    const json = NEEDS_ENCODING.test(masked) ? asJsonBytes(masked) : masked;
    // Where the original spent bytes on escapes that it did not need, so does the copy.
    let escapes = raw.includes('\\u') ? Math.floor((raw.length - json.length) / 5) : 0;
    const escaped = (found: string) =>
      found.length === 1 && escapes-- > 0 ? `\\u00${found.charCodeAt(0).toString(16)}` : found;
    return escapes > 0 ? json.replace(/\\u.{4}|\\.|[a-z\d ]/g, escaped) : json;
  }

  #withBadByte(raw: string, shape: Shape): string {
    const readable = asBytes(fromBytes(raw).replaceAll('\ufffd', '?'));
    return `${this.#replaced(readable, shape, true).replace(/(?<!\\|\\u\w{3})[b-z\d ]$/, '')}\xff`;
  }

  /** The first character that JSON does not allow keeps its place, so that the line stays broken. */
  #withBadCharacter(raw: string, shape: Shape): string {
    let first: { at: number; mark: string } | undefined;
    const clean = raw.replace(NOT_JSON, (found, bad: string | undefined, at: number) => {
      if (bad) first ??= { at, mark: bad === '\\' ? '\\q' : bad };
      return bad ? '?' : found;
    });
    const { at = 0, mark = '' } = first ?? {};
    const rest = clean.slice(at + mark.length).replace(/^[\x80-\xbf]+/, (bytes) => '?'.repeat(bytes.length));
    return (
      this.#replaced(clean.slice(0, at), shape, false) +
      mark.slice(0, raw.length - at) +
      this.#replaced(rest, OPAQUE, true)
    );
  }
}

function isColonNext(text: string, from: number): boolean {
  let at = from;
  while (text.charCodeAt(at) <= 0x20) at++;
  return text[at] === ':';
}
