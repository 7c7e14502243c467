import { asArray, asObject, asString, type JsonObject } from '../../session/json.ts';
import { isCall, TOOL_ID, textBlock } from '../../session/record/api-blocks.ts';
import { apiId, deriveUuid } from '../../session/record/ids.ts';
import { callText, citationsAsLinks, plainText, resultText } from '../../session/text/readable.ts';
import { blocksOf, isPrivate, pairTools } from '../chat/content.ts';
import { type Message, present } from '../chat/schema.ts';
import { attachmentBlock, type Upload, uploadBlock } from './files.ts';
import type { Tally } from './tally.ts';

export interface RenderOptions {
  /** Keep tool calls and results as blocks, and not as text. */
  keepTools?: boolean | undefined;
  /** Keep thinking as `<thinking>` text, and do not drop it. */
  flattenThinking?: boolean | undefined;
}

/** One line of the session to be. */
export interface Part {
  role: 'user' | 'assistant';
  content: JsonObject[];
  isMeta?: true;
}

const said = (text: string) => (text.trim() ? [textBlock(text.toWellFormed())] : []);

/** Turns the messages of one chat into what the API takes. Blocks are built anew, so no foreign key gets through. */
export class Renderer {
  readonly #toolIds = new Set<string>();

  constructor(
    readonly options: RenderOptions,
    readonly tally: Tally,
  ) {}

  render(message: Message, uploads: readonly Upload[]): Part[] {
    const blocks = blocksOf(message);
    const files = this.#files(message, uploads);
    if (message.isHuman) {
      const content = [...files, ...blocks.flatMap((block) => this.#asText(block))];
      return [{ role: 'user', content: content.length ? content : [textBlock('(empty message)')] }];
    }
    const parts: Part[] = this.options.keepTools
      ? this.#withTools(message, blocks)
      : [{ role: 'assistant', content: blocks.flatMap((block) => this.#asText(block)) }];
    // The API takes images only from the user's side.
    if (files.length)
      parts.push({
        role: 'user',
        isMeta: true,
        content: [textBlock('[Files that came with the reply above]'), ...files],
      });
    return parts.filter((part) => part.content.length);
  }

  #files(message: Message, uploads: readonly Upload[]): JsonObject[] {
    const inlined = new Set<string>();
    const attachments = present(message.attachments).map(({ file_name, extracted_content }) => {
      const name = file_name || 'pasted text';
      if (!extracted_content) {
        this.tally.leave('attachment', 'its text is not in the input', name);
        return textBlock(`[Attachment not carried over: ${name}]`);
      }
      this.tally.carried.attachments++;
      inlined.add(name);
      return attachmentBlock(name, extracted_content.toWellFormed());
    });
    return [
      ...attachments,
      ...uploads
        .filter(({ name, bytes }) => bytes || !inlined.has(name))
        .map((upload) => uploadBlock(upload, this.tally)),
    ];
  }

  #asText(block: JsonObject): JsonObject[] {
    const { carried } = this.tally;
    if (isPrivate(block)) {
      this.tally.leave('private block', "platform context, and not the conversation's words");
      return [];
    }
    switch (block.type) {
      case 'text': {
        const cited = { text: plainText(block.text), citations: block.citations };
        carried.citations += asArray(block.citations).length;
        citationsAsLinks(cited);
        return said(cited.text);
      }
      case 'thinking':
      case 'redacted_thinking':
        return this.#thinking(block);
      case 'tool_use':
      case 'inline_artifact':
        if (block.type === 'tool_use') carried.toolCalls++;
        return said(callText(block.name, block.input));
      case 'tool_result':
        return said(resultText(block.content, block.is_error === true, asString(block.name)));
      default:
        return said(plainText(block));
    }
  }

  #thinking(block: JsonObject): JsonObject[] {
    if (!this.options.flattenThinking) {
      this.tally.leave('thinking block', '--flatten-thinking keeps thinking as text');
      return [];
    }
    const summaries = asArray(block.summaries).map((entry) => plainText(asObject(entry)?.summary));
    const thought = (asString(block.thinking)?.trim() || summaries.join('\n')).replace(/<(\/?thinking>)/g, '&lt;$1');
    if (thought) this.tally.carried.thinking++;
    return thought ? said(`<thinking>\n${thought}\n</thinking>`) : [];
  }

  /** claude.ai keeps calls and results in one message; the API wants each result in a user message after its call. */
  #withTools(message: Message, blocks: readonly JsonObject[]): Part[] {
    const results = pairTools(blocks);
    const paired = new Set(results.values());
    const parts: Part[] = [];
    let reply: Part = { role: 'assistant', content: [] };
    let answers: Part = { role: 'user', content: [] };
    for (const [at, block] of blocks.entries()) {
      if (block.type === 'tool_use') {
        const id = this.#toolId(block.id, `${message.uuid}/${at}`);
        this.tally.carried.toolCalls++;
        reply.content.push({
          type: 'tool_use',
          id,
          name: asString(block.name) || 'unknown_tool',
          input: asObject(block.input) ?? (block.input ? { input: block.input } : {}),
        });
        answers.content.push(resultBlock(id, results.get(block)));
      } else if (!paired.has(block)) reply.content.push(...this.#asText(block));
      else if (answers.content.length) {
        parts.push(reply, answers);
        [reply, answers] = [
          { role: 'assistant', content: [] },
          { role: 'user', content: [] },
        ];
      }
    }
    return [...parts, reply, answers];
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

function resultBlock(id: string, result: JsonObject | undefined): JsonObject {
  const content = said(plainText(result?.content));
  const fallback = textBlock(result ? '(no output)' : '(no result was recorded)');
  return {
    type: 'tool_result',
    tool_use_id: id,
    content: content.length ? content : [fallback],
    ...(result?.is_error === true && { is_error: true }),
  };
}

export const makesCalls = (part: Part) => part.content.some(isCall);
