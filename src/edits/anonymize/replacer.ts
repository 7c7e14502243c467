import { distance } from 'fastest-levenshtein';
import { TOOL_ID } from '../../session/record/api-blocks.ts';
import { Blanks } from './blanks.ts';
import { maskedError } from './errors.ts';
import { Filler, jsonBytes } from './filler.ts';
import type { Shape } from './format.ts';

const UUID = '[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}';
const WHOLE_UUID = new RegExp(`^${UUID}$`);
const SOME_UUID = '00000000-0000-0000-0000-000000000000';
/** Ids are replaced alike wherever they are spelt. */
const SPELT_ID = new RegExp(`${UUID}|\\b(?:srv)?toolu_\\w{8,64}`, 'g');
const MAY_SPELL_ID = /-[0-9a-f]{4}-[0-9a-f]{4}-|toolu_/;
/** The client and the API tell ids and names by these. */
const ID_PREFIX = /^(?:(?:srv|mcp)?toolu|msg|req|call)_|^mcp__/;

const TAG = `</?(?:system-reminder|command-(?:name|message|args|contents)|local-command-(?:stdout|stderr|caveat)|bash-(?:input|stdout|stderr)|task-notification|ide_(?:opened_file|selection|diagnostics)|persisted-output|tool_use_error|thinking|think)>`;
const COMMAND = '(?<=<command-name>)/(?:clear|compact|context|exit|init|model|resume|rewind)(?=<)';
const OPENS_WITH_TAG = new RegExp(`^\\s*${TAG}`);
const TAGS = new RegExp(`${TAG}|${COMMAND}`, 'g');
/** What the client and cdce write in a message, and later know it by. */
const STOCK =
  /^(?:\[Request interrupted by user(?: for tool use)?\]|No response requested\.$|\(no content\)$|Caveat: |\[cdce: |\[Tool (?:call|result|error)\b|cdce: the (?:session resumes|conversation ends) here$)|\[(?:the start|the rest|part) of this message was lost\]$/g;

const PUBLIC_MODEL =
  /^(?:<synthetic>|(?:(?:(?:us|eu|apac|global)\.)?anthropic[./])?(?:claude|glm|deepseek|kimi|qwen|minimax|gpt|gemini|grok|mistral|llama)(?:[-.:@]?(?:opus|sonnet|haiku|fable|mythos|latest|pro|flash|mini|air|plus|max|turbo|chat|coder|codex|reasoner|thinking|preview)|[-.:]?[kmrv]?\d{1,2}(?!\d)|[-@]202\d{5}){1,7}(?:\[1m\])?)$/i;
/** What shows the vendor and the window in a name of the user's own. */
const MODEL_PARTS = /(?:claude|anthropic|opus|sonnet|haiku|fable|mythos)(?:-\d(?:[-.]\d)?(?!\d))?|^arn:|\[1m\]$/gi;

const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$/;
const SOME_TIME = '2020-01-01T00:00:00.000Z';
const DAY_SECONDS = 86_400;

/** The word itself if it is known, or the known one that it is one letter from. */
export function spelling(word: string, known: Iterable<string>): string | undefined {
  for (const other of known)
    if (other.length > 3 && Math.abs(other.length - word.length) < 2 && distance(word, other) < 2) return other;
  return undefined;
}

/** Replaces single values, as their place in the format allows. */
export class Replacer {
  readonly filler: Filler;
  readonly blanks: Blanks;
  /** All times move back by this, so that their order and distances stay. */
  readonly #shiftSeconds: number;

  constructor(key: Buffer) {
    this.filler = new Filler(key);
    this.blanks = new Blanks(this.filler);
    this.#shiftSeconds = 30 * DAY_SECONDS + (this.filler.digest('time', '').readUInt32BE() % (700 * DAY_SECONDS));
  }

  string(text: string, { words, parts, kind, keepsSlips }: Shape): string {
    if (words && (words.has(text) || (keepsSlips && spelling(text, words)))) return text;
    if (parts) return this.#keeping(text, parts);
    switch (kind) {
      case 'id':
        return this.#id(text);
      case 'time':
        return this.#time(text);
      case 'model':
        return PUBLIC_MODEL.test(text) ? text : this.#keeping(text, MODEL_PARTS);
      case 'media':
        return this.blanks.of(text) ?? this.plain(text);
      case 'speech':
        return this.#keeping(text, OPENS_WITH_TAG.test(text) ? TAGS : STOCK);
      case 'error':
        return maskedError(text, (words) => (TOOL_ID.test(words) ? this.#id(words) : this.plain(words)));
      default:
        return this.plain(text);
    }
  }

  /** For a string that a tear has cut off: the start of what its whole form becomes, where that can be told. */
  start(text: string, shape: Shape): string {
    if (shape.kind === 'id' && WHOLE_UUID.test(text + SOME_UUID.slice(text.length))) return this.filler.uuid(text);
    if (shape.kind === 'time') return this.#time(text + SOME_TIME.slice(text.length)).slice(0, text.length);
    if ([...(shape.words ?? [])].some((word) => word.startsWith(text))) return text;
    return shape.kind === 'media' ? this.plain(text) : this.string(text, shape);
  }

  number(literal: string, { keepsNumbers, kind }: Shape): string {
    if (keepsNumbers) return literal;
    const shift =
      kind === 'time' && /^1\d{9}(\d{3})?$/.test(literal) && this.#shiftSeconds * 10 ** (literal.length - 10);
    return shift ? String(Number(literal) - shift) : this.filler.number(literal);
  }

  /** Nothing stays but the kind of an id, and the slash that makes a path absolute. */
  plain(text: string): string {
    if (MAY_SPELL_ID.test(text)) return this.#around(text, SPELT_ID, (id) => this.#name(id), this.#name);
    return this.#name(text);
  }

  readonly #name = (text: string): string => {
    if (WHOLE_UUID.test(text)) return this.filler.uuid(text);
    const opening = ID_PREFIX.exec(text)?.[0] ?? (/^\/\S/.test(text) ? '/' : '');
    if (opening !== 'mcp__') return opening + this.filler.text(text.slice(opening.length));
    return this.#around(text, /^mcp__|__/g, String, (part) => this.filler.text(part));
  };

  /** An id that the API refuses for its characters stays one. */
  #id(text: string): string {
    const isValid = TOOL_ID.test(text) && !/^srvtoolu_.*-/.test(text);
    if (isValid || !text.trim()) return this.plain(text);
    const prefix = ID_PREFIX.exec(text)?.[0] ?? '';
    return `${prefix}${this.filler.text(text, jsonBytes(text) - prefix.length - 1)}${TOOL_ID.test(text) ? '-' : '.'}`;
  }

  /** A time that is not valid stays so. The zone would say where the user is. */
  #time(text: string): string {
    const time = Date.parse(text) - this.#shiftSeconds * 1000;
    if (Number.isNaN(new Date(time).getTime())) return this.filler.text(text).replace(/\d/g, 'x');
    const shifted = new Date(time).toISOString();
    const [, fraction = '', zone] = ISO_TIME.exec(text) ?? [];
    return zone ? shifted.slice(0, -5) + fraction + (zone === 'Z' ? zone : '+00:00') : shifted;
  }

  #keeping(text: string, parts: RegExp): string {
    return this.#around(text, parts, String, (part) => this.plain(part));
  }

  #around(text: string, pattern: RegExp, found: (part: string) => string, between: (part: string) => string): string {
    let [result, from] = ['', 0];
    for (const { 0: part, index } of text.matchAll(pattern)) {
      result += between(text.slice(from, index)) + found(part);
      from = index + part.length;
    }
    return result + between(text.slice(from));
  }
}
