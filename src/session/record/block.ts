import { asObject, asString, isObject, type JsonObject } from '../json.ts';
import { isMedia, PERMITTED_KEYS } from './api-blocks.ts';
import type { Line } from './line.ts';
import { base64Length, decodeBase64, inspectMedia, type Media } from './media.ts';
import {
  BLOCK_TOKENS,
  CALL_TOKENS,
  isText,
  RESULT_TOKENS,
  signatureTokens,
  TOOL_DEFINITION_TOKENS,
  type Weight,
  weigh,
} from './tokens.ts';

const NONE: readonly never[] = [];
/** V8 copies a slice this short, where a longer one would keep the whole text alive. */
const LEAD_LENGTH = 12;

/** What checks need to know of a content block, without its bulk. */
export class Block implements Weight {
  /** Empty where the value is not a block at all. */
  type = '';
  /** A call's id, or the id that a result answers. */
  id: string | undefined;
  name: string | undefined;
  /** The first characters of a text, past any white space. */
  lead = '';
  /** A text with nothing to read, thinking with no signature, a result with no content. */
  blank = false;
  /** The main field (text, input, content, source, citations) has the wrong shape. */
  malformed = false;
  isError = false;
  /** Whether a tool call is running, completed or failed, where the block says so. */
  status: string | undefined;
  cached = false;
  hasCitations = false;
  strayKeys: readonly string[] = NONE;
  items: readonly Block[] = NONE;
  media: (Media & { label: unknown; cleanBase64: boolean }) | undefined;
  tokens = BLOCK_TOKENS;
  length = 0;
  illFormed = false;

  constructor(
    value: unknown,
    readonly line: Line,
    readonly index: number,
    /** The tool result that holds this block. */
    readonly owner?: Block,
  ) {
    if (!isObject(value)) return;
    this.type = asString(value.type) ?? '';
    this.cached = Boolean(value.cache_control);
    const permitted = PERMITTED_KEYS.get(this.type);
    if (permitted) for (const key in value) if (!permitted.has(key)) this.strayKeys = [...this.strayKeys, key];

    if (this.type === 'text') this.#readText(value);
    else if (this.type === 'thinking') this.#readThinking(value.thinking, value.signature);
    else if (this.type === 'redacted_thinking') this.#readThinking('', value.data);
    else if (this.type.endsWith('tool_use')) this.#readCall(value);
    else if (this.type.endsWith('tool_result')) this.#readResult(value);
    else if (isMedia(this)) this.#readMedia(value);
    else weigh(value, this);
    if (this.type === 'tool_reference') this.tokens += TOOL_DEFINITION_TOKENS;
  }

  #readText({ text, citations }: JsonObject) {
    this.lead = asString(text)?.trimStart().slice(0, LEAD_LENGTH) ?? '';
    this.blank = !this.lead;
    this.malformed = typeof text !== 'string';
    weigh(text, this);
    if (!citations) return;
    this.hasCitations = true;
    weigh(citations, this);
    const isForeign = !Array.isArray(citations) || citations.some((citation) => !asObject(citation)?.type);
    if (isForeign) this.strayKeys = [...this.strayKeys, 'citations'];
  }

  #readThinking(text: unknown, signature: unknown) {
    const signatureLength = isText(signature) ? signature.length : 0;
    this.blank = !signatureLength;
    this.malformed = !isText(text);
    weigh(text, this);
    this.tokens = Math.max(this.tokens, signatureTokens(signatureLength));
    this.length += signatureLength;
  }

  #readCall({ id, name, input, status }: JsonObject) {
    this.status = asString(status);
    this.id = asString(id);
    this.name = asString(name);
    this.malformed = !isObject(input);
    this.tokens += CALL_TOKENS;
    weigh(name, this);
    weigh(input, this);
  }

  #readResult({ tool_use_id, content, is_error, status }: JsonObject) {
    this.id = asString(tool_use_id);
    if (status !== undefined && status !== null) this.status = asString(status) ?? '';
    this.isError = is_error === true || status === 'failed';
    this.tokens += RESULT_TOKENS;
    if (this.type === 'tool_result' && Array.isArray(content) && !this.owner) {
      this.items = content.map((item, index) => new Block(item, this.line, index, this));
      this.blank = !content.length;
      for (const item of this.items) addWeight(this, item);
    } else {
      this.blank = !content;
      this.malformed = content !== undefined && content !== null && !isText(content);
      weigh(content, this);
    }
  }

  #readMedia(value: JsonObject) {
    const source = asObject(value.source);
    this.malformed = typeof source?.type !== 'string';
    if (source?.type !== 'base64') return weigh(value, this);
    const data = asString(source.data) ?? '';
    const bytes = decodeBase64(data);
    const cleanBase64 = data.length === base64Length(bytes) && !data.includes('-') && !data.includes('_');
    this.media = { ...inspectMedia(bytes), label: source.media_type, cleanBase64 };
    this.blank = !bytes.length;
    this.length = data.length;
    this.tokens += this.media.tokens;
  }
}

/** The images and documents among the blocks, and inside the tool results among them. */
export const mediaIn = (blocks: readonly Block[]): Block[] =>
  blocks.flatMap((block) => [block, ...block.items]).filter(isMedia);

export function addWeight(total: Weight, part: Weight): void {
  total.tokens += part.tokens;
  total.length += part.length;
  total.illFormed ||= part.illFormed;
}
