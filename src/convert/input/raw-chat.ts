import { isUtf8 } from 'node:buffer';
import type { ChatSummary } from '../../api.ts';
import { assertFitsHeap, COPIES } from '../../session/heap.ts';
import { isObject, tryParse } from '../../session/json.ts';
import { timeOf } from '../../session/record/dates.ts';
import { Refusal } from '../../session/refusal.ts';
import { preview } from '../../session/text/words.ts';
import type { FileFinder } from '../chat/schema.ts';
import { type Chat, chatId, headerSchema, parseChat } from '../chat/schema.ts';
import { isShell, titleOf } from '../chat/title.ts';
import type { Element } from './split.ts';

/** A chat under this size may be an empty shell, and is cheap to parse. */
const SMALL_BYTES = 4096;
const HEAP_BYTES_PER_CONTAINER = 170;

function summary(
  id: string,
  title: string,
  header: Pick<Chat, 'updated_at' | 'created_at'>,
  bytes: number,
): ChatSummary {
  const time = timeOf(header.updated_at) ?? timeOf(header.created_at);
  return { id, title, updated: time === undefined ? null : new Date(time).toISOString(), bytes };
}

/** One chat of an input, parsed only as far as it is needed. */
export class RawChat {
  readonly bytes: Buffer;
  readonly #nested: number[];
  readonly containers: number;
  readonly refusal: Refusal | undefined;
  #value: unknown;
  #chat: Chat | undefined;

  constructor(
    { bytes, nested, containers, refusal }: Element,
    /** The file that it came from. */
    readonly origin: string,
    readonly findFile: FileFinder,
  ) {
    this.bytes = bytes;
    this.#nested = nested;
    this.containers = containers;
    this.refusal = refusal;
  }

  get chat(): Chat {
    this.#chat ??= parseChat(this.value);
    return this.#chat;
  }

  /** The parsed JSON, which may be anything. */
  get value(): unknown {
    if (this.#value !== undefined) return this.#value;
    if (this.refusal) throw this.refusal;
    assertFitsHeap('the conversation', this.bytes, COPIES.parsed, this.containers * HEAP_BYTES_PER_CONTAINER);
    if (!isUtf8(this.bytes)) throw new Refusal('the text is not UTF-8, so letters would be garbled; save it as UTF-8');
    try {
      this.#value = JSON.parse(this.bytes.toString());
    } catch (error) {
      // The parser's own message quotes the conversation.
      throw new Refusal(
        `not valid JSON${/ at position \d+/.exec(String(error))?.[0] ?? ''}; if it was edited by hand, look for a stray comma or quote`,
      );
    }
    return this.#value;
  }

  /** The top-level fields alone: everything nested is cut out before parsing. */
  #header(): unknown {
    const edges = [-1, ...this.#nested, this.bytes.length];
    const parts: string[] = [];
    for (let at = 0; at < edges.length; at += 2)
      parts.push(this.bytes.toString('utf8', (edges[at] ?? 0) + 1, edges[at + 1]));
    return tryParse(parts.join('[]'));
  }

  /** Undefined for the shell of a deleted chat. Throws where this is no chat. */
  summarize(): ChatSummary | undefined {
    const fields = this.bytes.length > SMALL_BYTES && !this.refusal ? this.#header() : undefined;
    const header = isObject(fields) && 'chat_messages' in fields ? headerSchema.parse(fields) : undefined;
    if (header?.uuid && header.name?.trim())
      return summary(chatId(header.uuid), preview(header.name, 200), header, this.bytes.length);
    const { chat } = this;
    return isShell(chat) ? undefined : summary(chat.id, titleOf(chat), chat, this.bytes.length);
  }
}
