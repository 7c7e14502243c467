import { patchedRange, textRange } from '../file/patched.ts';
import { countNewlines, type Range, readRange } from '../file/source.ts';
import { asObject, asString, isObject, type JsonObject } from '../json.ts';
import { preview } from '../text/words.ts';
import { isResult, isThinking } from './api-blocks.ts';
import { attachedBlock } from './attached-file.ts';
import { addWeight, Block } from './block.ts';
import { contentOf, ORIGIN_KEY, SYNTHETIC_MODEL, TITLE_FIELDS, textOf, typedPrompt } from './record.ts';
import { eachReference } from './references.ts';
import { ATTACHMENT_TOKENS, type Weight, weigh } from './tokens.ts';
import { copiedFrom } from './trim-mark.ts';

/** A line's bytes, without their line end; or a new record, which is serialised once, when it is first needed. */
export type Body = Range | { record: JsonObject; json?: string };

export const Flaw = {
  none: 0,
  byteOrderMark: 1,
  carriageReturn: 2,
  invalidUtf8: 4,
  unterminated: 8,
  broken: 16,
} as const;

export type ShapeFault = 'no-uuid' | 'no-message' | 'no-attachment' | 'content' | 'usage' | 'display';

const PREVIEW_LENGTH = 200;
const NONE: readonly never[] = [];
const REPORTS = /^(<(local-comma|bash-std|task-notif)|\[Request int)/;
const LINK_TYPES = new Set(['user', 'assistant', 'system', 'attachment', 'progress']);

/** Reads a string that most lines repeat, and keeps one copy of it. */
function sharing() {
  let last: string | undefined;
  return (value: unknown) => {
    if (typeof value !== 'string') return undefined;
    if (value !== last) last = value;
    return last;
  };
}
const [sharedSlug, sharedModel] = [sharing(), sharing()];

const tokenCount = (value: unknown) => (typeof value === 'number' ? value : 0);

/** One line of a session, as the few facts that checks need. The record itself is parsed again on demand. */
export class Line implements Weight {
  /** The line that this one is an edited form of; itself until then. */
  original: Line = this;
  /** The form in which its content last changed: relinking alone leaves it. */
  wording: Line = this;
  /** Brought back from broken lines or another file, just as the client wrote it. */
  isRestored = false;
  flaws: number = Flaw.none;
  /** Empty for a blank or broken line. */
  type = '';
  subtype: string | undefined;
  uuid: string | undefined;
  /** Null for a root; undefined where the field is missing or is no string. */
  parent: string | null | undefined;
  /** The other lines that this one names. */
  references: readonly string[] = NONE;
  /** NaN where the timestamp is missing or invalid. */
  time = Number.NaN;
  slug: string | undefined;
  /** Of a type that the client chains through. */
  isLink = false;
  isMessage = false;
  isSidechain = false;
  isMeta = false;
  isSummary = false;
  hasResult = false;
  /** Carries cdce's mark of origin. */
  isMarked = false;
  /** For a line that `trim` wrote, the uuid of the line that it repeats or stands for. */
  copyOf: string | undefined;
  messageId: string | undefined;
  model: string | undefined;
  /** The context size that the client believes, from this reply's `usage`. */
  usage = 0;
  /** The part of `usage` that is the reply itself. */
  outputTokens = 0;
  /** The text of an API error that the client recorded as a reply. It is never sent. */
  apiError: string | undefined;
  /** The start of what the user typed here. */
  prompt: string | undefined;
  /** The name that this record gives the session. */
  title: string | undefined;
  shapeFault: ShapeFault | undefined;
  blocks: readonly Block[] = NONE;
  tokens = 0;
  length = 0;
  illFormed = false;

  constructor(
    readonly body: Body,
    /** Counted from 1 at the first line that was read. */
    readonly number: number,
    record?: JsonObject,
  ) {
    if (record) this.#describe(record);
  }

  static of(record: JsonObject, number: number): Line {
    return new Line({ record }, number, record);
  }

  /** Keeps bytes and not the record, which weighs several times as much, and on the heap. */
  static from(text: string, number: number, record?: JsonObject): Line {
    return new Line(textRange(text), number, record);
  }

  static restored(text: string, number: number, record: JsonObject): Line {
    return Object.assign(Line.from(text, number, record), { isRestored: true });
  }

  /** What this line becomes. */
  rewrite(text: string, record?: JsonObject): Line {
    const next = new Line('source' in this.body ? patchedRange(this.body, text) : textRange(text), this.number, record);
    next.original = this.original;
    return next;
  }

  get isBlank(): boolean {
    return !this.type && !(this.flaws & Flaw.broken);
  }

  /** How many lines of the file it is: blank lines in a row are held as one. */
  get span(): number {
    return this.isBlank && 'source' in this.body ? 1 + countNewlines(this.body) : 1;
  }

  get isBoundary(): boolean {
    return this.subtype === 'compact_boundary' && this.type === 'system';
  }

  get isSynthetic(): boolean {
    return this.model === SYNTHETIC_MODEL;
  }

  /** A message that reaches the model when its line is live. */
  get isSpoken(): boolean {
    return this.isMessage && this.apiError === undefined;
  }

  /** Counted in reports. A line of thinking alone is not, so that dropping it does not read as a loss. */
  get isCounted(): boolean {
    return this.isSpoken && !(this.blocks.length > 0 && this.blocks.every(isThinking));
  }

  get isReply(): boolean {
    return this.type === 'assistant' && this.apiError === undefined;
  }

  get isPrompt(): boolean {
    return this.type === 'user' && !this.isMeta && !this.hasResult;
  }

  /** The user's own doing: a prompt or a command, and not what the client reports in the user's role. */
  get isTyped(): boolean {
    if (this.type === 'system') return this.subtype === 'local_command';
    return this.isPrompt && !this.isSummary && !REPORTS.test(this.blocks[0]?.lead ?? '');
  }

  /** A reply that a model gave. */
  get isRealReply(): boolean {
    return this.isReply && !this.isSynthetic;
  }

  get text(): string {
    if ('source' in this.body) return readRange(this.body).toString();
    this.body.json ??= JSON.stringify(this.body.record);
    return this.body.json;
  }

  /** With its line end. */
  get bytes(): number {
    return 1 + ('source' in this.body ? this.body.end - this.body.start : Buffer.byteLength(this.text));
  }

  /** A fresh copy of the record, free to change. */
  read(): JsonObject {
    return JSON.parse(this.text);
  }

  /** The record, for reading only. */
  peek(): Readonly<JsonObject> {
    return 'record' in this.body ? this.body.record : this.read();
  }

  #describe(record: JsonObject) {
    const type = asString(record.type) ?? 'untyped';
    this.type = type;
    this.uuid = asString(record.uuid) || undefined;
    this.parent = record.parentUuid === null ? null : asString(record.parentUuid);
    if (typeof record.timestamp === 'string') this.time = Date.parse(record.timestamp);
    this.slug = sharedSlug(record.slug);
    this.isLink = LINK_TYPES.has(type);
    this.isMessage = type === 'user' || type === 'assistant';
    this.isSidechain = record.isSidechain === true;
    this.isMarked = record[ORIGIN_KEY] !== undefined;
    this.copyOf = copiedFrom(record);
    if (type !== 'assistant') eachReference(record, (id) => this.#refer(id));

    if (this.isMessage) this.#describeMessage(record);
    else if (type === 'attachment') this.#describeAttachment(record);
    else if (type === 'system') this.#describeSystem(record);
    else if (TITLE_FIELDS.has(type))
      this.title = preview(asString(record[TITLE_FIELDS.get(type) ?? '']) ?? '', PREVIEW_LENGTH) || undefined;
  }

  #refer(id: string) {
    if (this.references === NONE) this.references = [id];
    else (this.references as string[]).push(id);
  }

  #describeContent(record: JsonObject) {
    this.blocks = contentOf(record).map((block, index) => new Block(block, this, index));
    for (const block of this.blocks) addWeight(this, block);
  }

  #describeMessage(record: JsonObject) {
    this.isMeta = record.isMeta === true;
    this.isSummary = record.isCompactSummary === true;
    const { message } = record;
    if (!isObject(message)) {
      this.shapeFault = 'no-message';
      return;
    }
    this.#describeContent(record);
    this.hasResult = this.type === 'user' && this.blocks.some(isResult);
    if (this.type === 'assistant') this.#describeReply(record, message);
    else if (hasCrashingDisplay(record.toolUseResult)) this.shapeFault = 'display';
    const typed = this.isPrompt ? typedPrompt(record) : undefined;
    this.prompt = typed && preview(typed, PREVIEW_LENGTH);
    const isPlainPrompt = this.type === 'user' && typeof message.content === 'string';
    if (!isPlainPrompt && !Array.isArray(message.content)) this.shapeFault = 'content';
    if (!this.uuid) this.shapeFault = 'no-uuid';
  }

  #describeReply(record: JsonObject, message: JsonObject) {
    this.messageId = asString(message.id);
    this.model = sharedModel(message.model);
    if (record.isApiErrorMessage === true) this.apiError = textOf(record);
    const usage = asObject(message.usage);
    if (typeof usage?.input_tokens !== 'number') this.shapeFault = 'usage';
    if (!usage) return;
    this.outputTokens = tokenCount(usage.output_tokens);
    this.usage =
      tokenCount(usage.input_tokens) +
      tokenCount(usage.cache_creation_input_tokens) +
      tokenCount(usage.cache_read_input_tokens) +
      this.outputTokens;
  }

  #describeSystem(record: JsonObject) {
    this.subtype = asString(record.subtype);
    // The only system line that is sent: a command's output goes as the user's.
    if (this.subtype === 'local_command') weigh(record.content, this);
  }

  #describeAttachment(record: JsonObject) {
    const attachment = asObject(record.attachment);
    this.subtype = asString(attachment?.type);
    if (!attachment) this.shapeFault = 'no-attachment';
    else if (this.subtype === 'queued_command' || attachedBlock(record)) this.#describeContent(record);
    else if (ATTACHMENT_TOKENS.has(this.subtype)) this.tokens = ATTACHMENT_TOKENS.get(this.subtype) ?? 0;
    else weigh(attachment, this);
  }
}

/** An Edit result with no original text, which some clients fail to draw. */
function hasCrashingDisplay(display: unknown): boolean {
  return isObject(display) && display.originalFile === null && typeof display.oldString === 'string';
}

export const sumBytes = (lines: readonly Line[]) => lines.reduce((sum, line) => sum + line.bytes, 0);
