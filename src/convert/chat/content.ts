import { asString, type JsonObject } from '../../session/json.ts';
import { PRIVATE_TYPES, textBlock } from '../../session/record/api-blocks.ts';
import { type Half, pairCalls } from '../../session/record/pairing.ts';
import type { Message } from './schema.ts';

/** What an export's `text` holds in place of each tool block. */
const UNSUPPORTED =
  /```\n(This block is not supported on your current device yet\.|Viewing artifacts created via the Analysis Tool[^\n]*)\n```/g;
const INLINE_TAG = /<(antThinking|antArtifact)\b([^>]{0,2000})>([\s\S]*?)(?:<\/\1>|$)/g;

/** Chats from 2024 carry thinking and artifacts as tags in the text; these become the blocks of later chats. */
function* splitInlineTags(block: JsonObject, text: string): Generator<JsonObject> {
  let from = 0;
  for (const { 0: whole, 1: tag = '', 2: attributes = '', 3: body = '', index } of text.matchAll(INLINE_TAG)) {
    const fields = Object.fromEntries(
      [...attributes.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, value]) => [key, value]),
    );
    const isMention =
      text[index - 1] === '`' || (tag === 'antArtifact' ? !fields.identifier : !whole.endsWith(`</${tag}>`));
    if (isMention) continue;
    yield textBlock(text.slice(from, index).trim());
    from = index + whole.length;
    const { identifier, ...details } = fields;
    if (tag === 'antThinking') yield { type: 'thinking', thinking: body };
    else
      yield {
        type: 'inline_artifact',
        name: 'artifacts',
        input: { command: 'create', id: identifier, ...details, content: body.replace(/^\n/, '') },
      };
  }
  yield from ? { ...block, text: text.slice(from).trim() } : block;
}

const isBlank = (block: JsonObject) =>
  block.type === 'token_budget' || (block.type === 'text' && !asString(block.text)?.trim());

function readBlocks(message: Message): JsonObject[] {
  let blocks = message.content.map((block): JsonObject => (typeof block === 'string' ? textBlock(block) : block));
  // `text` is a lossy rendering that can hold thinking and private context, so it is only the fallback.
  if (blocks.every(isBlank)) {
    blocks = [textBlock(message.text.replace(UNSUPPORTED, '[A tool was used here; the export leaves it out.]'))];
  }
  const hasTags = (block: JsonObject) => block.type === 'text' && asString(block.text)?.includes('<ant');
  if (message.isHuman || !blocks.some(hasTags)) return blocks;
  return blocks.flatMap<JsonObject>((block) =>
    hasTags(block) ? [...splitInlineTags(block, String(block.text))] : block,
  );
}

/** A message's content as blocks, from any of the three generations. */
export function blocksOf(message: Message): JsonObject[] {
  message.blocks ??= readBlocks(message);
  return message.blocks;
}

export const isPrivate = (block: JsonObject) => PRIVATE_TYPES.has(String(block.type));

export const wordsOf = (message: Message) =>
  blocksOf(message)
    .flatMap((block) => (block.type === 'text' || block.type === 'voice_note' ? (asString(block.text) ?? []) : []))
    .join('\n');

/** Deleted chats stay in an export as shells of such messages. */
export const isHollow = (message: Message) =>
  !message.attachments.length && !message.files.length && blocksOf(message).every(isBlank);

const halfOf = ({ type, id, tool_use_id, name }: JsonObject): Half => ({
  type: type === 'tool_use' || type === 'tool_result' ? type : '',
  id: asString(type === 'tool_use' ? id : tool_use_id),
  name: asString(name),
});

/** Each call's result, and each result's call. */
export function toolsOf(message: Message): NonNullable<Message['tools']> {
  if (message.tools) return message.tools;
  message.tools = { results: new Map(), calls: new Map() };
  for (const {
    call,
    results: [first],
  } of pairCalls([blocksOf(message)], halfOf).pairs) {
    if (!first) continue;
    message.tools.results.set(call, first.result);
    message.tools.calls.set(first.result, call);
  }
  return message.tools;
}
