import { asArray, asObject, asString, isObject, type JsonObject } from '../../session/json.ts';
import { TOOL_ID, textBlock } from '../../session/record/api-blocks.ts';
import { apiId, deriveUuid } from '../../session/record/ids.ts';
import { callText, plainText, resultText } from '../../session/text/readable.ts';
import { holdsProse } from '../chat/artifacts.ts';
import { type Citation, citationsIn, sourceList, withNumberedSources, withSourceLine } from '../chat/citations.ts';
import { blocksOf, isPrivate, toolsOf } from '../chat/content.ts';
import type { Message } from '../chat/schema.ts';
import type { Tally } from './tally.ts';
import { countUnread, KNOWN } from './unread.ts';
import { isPicture, pictureName } from './uploads.ts';

export interface RenderOptions {
  /** Keep tool calls and results as blocks, and not as text. */
  keepTools?: boolean | undefined;
  /** Keep thinking as `<thinking>` text, and do not drop it. */
  flattenThinking?: boolean | undefined;
}

/** A block of the session to be, and what of the chat it holds. */
export interface Piece {
  block: JsonObject;
  /** Undefined for cdce's own words. */
  what?: 'text' | 'tool call' | 'tool result' | 'thinking block' | 'attachment' | 'image' | 'PDF';
  name?: string;
  citations?: number;
  /** For a call, the chat's own block. */
  call?: JsonObject;
}

/** One line of the session to be. */
export interface Part {
  /** Tells the line from its message's others by what it holds, so that no option and no missing file changes its id. */
  key: string;
  role: 'user' | 'assistant';
  pieces: Piece[];
  isMeta?: true;
}

/** The key of a message's first line. */
export const FIRST = '0';

export const remark = (text: string): Piece => ({ block: textBlock(text.toWellFormed()) });

function said(text: string, what: NonNullable<Piece['what']>, citations = 0): Piece | undefined {
  return /\S/.test(text) ? { block: textBlock(text.toWellFormed()), what, citations } : undefined;
}

/** Turns the blocks of one chat into what the API takes. They are built anew, so no foreign key gets through. */
export class Renderer {
  readonly #toolIds = new Set<string>();

  constructor(
    readonly options: RenderOptions,
    readonly tally: Tally,
  ) {}

  /** The message's lines, without its files. Some may be empty. */
  render(message: Message): Part[] {
    countUnread(message.fields, KNOWN.message, this.tally);
    if (this.options.keepTools && !message.isHuman) return this.#withTools(message);
    const pieces = blocksOf(message).flatMap((block) => this.#asText(message, block) ?? []);
    return [{ key: FIRST, role: message.isHuman ? 'user' : 'assistant', pieces }];
  }

  #asText(message: Message, block: JsonObject): Piece | undefined {
    if (isPrivate(block)) return void this.#leavePrivate();
    switch (block.type) {
      case 'text': {
        countUnread(block, KNOWN.text, this.tally);
        const [text, citations] = [plainText(block.text), this.#citations(block.citations)];
        return said(citations.length ? withSourceLine(text, citations) : text, 'text', citations.length);
      }
      case 'thinking':
      case 'redacted_thinking':
        return this.#thinking(block);
      case 'tool_use':
      case 'inline_artifact': {
        const { input, citations } = this.#input(block);
        const piece = said(callText(block.name, input), block.type === 'tool_use' ? 'tool call' : 'text', citations);
        return piece && Object.assign(piece, { call: block });
      }
      case 'tool_result':
        return said(
          resultText(this.#output(message, block), block.is_error === true, asString(block.name)),
          'tool result',
        );
      default: {
        const text = plainText(isPicture(block) ? block.text : block);
        countUnread(block, isPicture(block) ? KNOWN.picture : KNOWN.other, this.tally, text);
        return said(text, 'text');
      }
    }
  }

  #leavePrivate() {
    this.tally.leave('private block', "platform context, and not the conversation's words");
  }

  /** Those that can become links. */
  #citations(list: unknown, text?: string): Citation[] {
    if (!list || (Array.isArray(list) && !list.length)) return [];
    if (!Array.isArray(list)) countUnread({ citations: list }, KNOWN.other, this.tally);
    const citations = citationsIn(list, text);
    for (const [at, citation] of asArray(list).filter(isObject).entries())
      countUnread(citation, KNOWN.citation, this.tally, [...(citations[at]?.sources ?? [])].join());
    const linked = citations.filter(({ sources }) => sources.size);
    this.tally.leave('citation', 'it has no http or https address', undefined, asArray(list).length - linked.length);
    return linked;
  }

  /** A call's input, with an artifact's citations as numbered links. */
  #input(call: JsonObject): { input: unknown; citations: number } {
    countUnread(call, KNOWN.call, this.tally);
    if (!isObject(call.input) || !Array.isArray(call.input.md_citations)) return { input: call.input, citations: 0 };
    const { md_citations, ...input }: JsonObject = call.input;
    const content = holdsProse(input) ? asString(input.content) : undefined;
    const citations = this.#citations(md_citations, content);
    if (content) input.content = withNumberedSources(content, citations);
    else if (citations.length) input.md_citations = sourceList(citations);
    return { input, citations: citations.length };
  }

  #output(message: Message, result: JsonObject): string {
    const { tally } = this;
    const items: unknown[] = Array.isArray(result.content) ? result.content : [result.content];
    const named = (item: unknown) =>
      isObject(item) && isPicture(item)
        ? [`[Shown: ${pictureName(message, result, item) || 'an image'}]`, item.text]
        : item;
    const text =
      plainText(items.length === 1 ? named(items[0]) : items.map(named)) || plainText(result.structured_content);
    countUnread(result, KNOWN.result, tally, text);
    for (const item of items) {
      if (!isObject(item)) continue;
      if (isPrivate(item)) this.#leavePrivate();
      else countUnread(item, isPicture(item) ? KNOWN.picture : KNOWN.item, tally, text);
    }
    for (const file of asArray(result.file_deliveries))
      if (isObject(file)) countUnread(file, KNOWN.delivery, tally, text);
    return text;
  }

  #thinking(block: JsonObject): Piece | undefined {
    if (!this.options.flattenThinking)
      return void this.tally.leave('thinking block', '--flatten-thinking keeps thinking as text');
    countUnread(block, KNOWN.thinking, this.tally);
    const summaries = asArray(block.summaries).map((entry) => plainText(asObject(entry)?.summary ?? entry));
    const whole = asString(block.thinking)?.trim();
    if (whole) this.tally.leave('thinking summary', 'the thinking is imported instead', undefined, summaries.length);
    const thought = (whole || summaries.join('\n')).replace(/<(\/?thinking>)/g, '&lt;$1');
    if (thought) return said(`<thinking>\n${thought}\n</thinking>`, 'thinking block');
    return void this.tally.leave('thinking block', 'its text is not in the input');
  }

  /** claude.ai keeps calls and results in one message; the API wants each result in a user message after its call. */
  #withTools(message: Message): Part[] {
    const { results, calls } = toolsOf(message);
    const parts: Part[] = [];
    const open = (from: string) => {
      const reply: Part = { key: from === FIRST ? FIRST : `reply ${from}`, role: 'assistant', pieces: [] };
      const answers: Part = { key: `results ${from}`, role: 'user', pieces: [] };
      parts.push(reply, answers);
      return { reply, answers };
    };
    let { reply, answers } = open(FIRST);
    for (const [at, block] of blocksOf(message).entries()) {
      if (block.type === 'tool_use') {
        const id = this.#toolId(block.id, `${message.uuid}/${at}`);
        const { input, citations } = this.#input(block);
        const name = asString(block.name) || 'unknown_tool';
        const call = { type: 'tool_use', id, name, input: asObject(input) ?? (input ? { input } : {}) };
        reply.pieces.push({ block: call, what: 'tool call', citations, call: block });
        answers.pieces.push(this.#answer(message, id, results.get(block)));
      } else if (!calls.has(block)) {
        const piece = this.#asText(message, block);
        if (piece) reply.pieces.push(piece);
      } else if (answers.pieces.length) ({ reply, answers } = open(`after block ${at}`));
    }
    return parts;
  }

  #answer(message: Message, id: string, result: JsonObject | undefined): Piece {
    const text = result ? this.#output(message, result) : '(no result was recorded)';
    const block = {
      type: 'tool_result',
      tool_use_id: id,
      content: [textBlock(text.trim() ? text.toWellFormed() : '(no output)')],
      ...(result?.is_error === true && { is_error: true }),
    };
    return result ? { block, what: 'tool result' } : { block };
  }

  #toolId(given: unknown, place: string): string {
    const id =
      typeof given === 'string' && TOOL_ID.test(given) && !this.#toolIds.has(given)
        ? given
        : apiId('toolu', deriveUuid(place));
    this.#toolIds.add(id);
    return id;
  }
}
