import type { Piece } from '../../session/file/salvage/piece.ts';
import { asObject, asString, isObject, type JsonObject } from '../../session/json.ts';
import { isThinking, textBlock } from '../../session/record/api-blocks.ts';
import { messageOf } from '../../session/record/record.ts';
import { readableText } from '../../session/text/readable.ts';

export type Torn = Extract<Piece, { kind: 'torn' }>;

const MARKS = {
  start: '[the start of this message was lost]',
  middle: '[part of this message was lost]',
  rest: '[the rest of this message was lost]',
};

export const isCutInWords = ({ cutAt }: Torn) => cutAt?.[0] === 'message' && cutAt[1] === 'content';

const blocksOf = (record: JsonObject): unknown[] => {
  const { content } = messageOf(record);
  return typeof content === 'string' ? [textBlock(content)] : Array.isArray(content) ? content : [];
};

export const hasWords = (text: string) => /\p{L}{2}\S* +\S*\p{L}{2}|[^\0-\u2fff\ufffd]{2}/u.test(text);

/** What is worth sending of a block that the tear fell in. */
function remainsOf(block: JsonObject): JsonObject[] {
  // Its signature is cut, or would not hold; and a call with half its input must not pass for the call that was made.
  if (isThinking(block) || block.type === 'image' || block.type === 'document') return [];
  if (block.type === 'tool_use')
    return Object.keys(asObject(block.input) ?? {}).length ? [textBlock(readableText(block))] : [];
  if (Array.isArray(block.content)) return [{ ...block, content: block.content.filter(isObject).flatMap(remainsOf) }];
  const words = asString(block.text ?? block.content) ?? '';
  // A message that is torn a second time can end in the mark of the first.
  if (!words.trim() || MARKS.rest.startsWith(words)) return [];
  return [{ type: 'content' in block ? 'tool_result' : 'text', ...block }];
}

/** The mark goes inside a tool's result, since nothing else may stand between results. */
function marked(content: unknown[], mark: string, isAtEnd: boolean): unknown[] {
  const edge = asObject(content.at(isAtEnd ? -1 : 0));
  const around = (items: unknown[]) => (isAtEnd ? [...items, textBlock(mark)] : [textBlock(mark), ...items]);
  if (edge?.text === mark) return content;
  if (edge?.type !== 'tool_result') return around(content);
  const items = typeof edge.content === 'string' ? [textBlock(edge.content)] : [edge.content ?? []].flat();
  return content.with(isAtEnd ? -1 : 0, { ...edge, content: marked(items, mark, isAtEnd) });
}

/** The content of a message, from its torn start and what was found of its rest. Empty where nothing can be read. */
export function contentFrom(first: Torn, rest: readonly Piece[]): unknown[] | string {
  const own = blocksOf(first.record);
  const later = rest.flatMap((piece): unknown[] => {
    if (piece.kind === 'scrap') return isCutInWords(first) && hasWords(piece.raw) ? [textBlock(piece.raw)] : [];
    return blocksOf(piece.record)
      .filter(isObject)
      .flatMap((block) =>
        isThinking(block)
          ? []
          : block.type === 'text' || 'tool_use_id' in block
            ? remainsOf(block)
            : remainsOf(textBlock(readableText(block))),
      );
  });
  if (!isCutInWords(first) && !first.lacksOpening && (own.length || !later.length))
    return (messageOf(first.record).content as string | undefined) ?? [];

  const cut = isCutInWords(first) ? -1 : 0;
  const edge = asObject(own.at(cut));
  let content = own.toSpliced(cut, 1, ...(edge ? remainsOf(edge) : []));
  if (content.length && first.lacksOpening) content = marked(content, MARKS.start, false);
  if (content.length && isCutInWords(first)) content = marked(content, later.length ? MARKS.middle : MARKS.rest, true);
  return [...content, ...later];
}

/** Whose message it is, from whatever is left. */
export function roleOf(record: JsonObject): 'user' | 'assistant' | undefined {
  const message = asObject(record.message);
  const named = [record.type, message?.role].find((role) => role === 'user' || role === 'assistant');
  if (named || !message) return named;
  const types = blocksOf(record).map((block) => asObject(block)?.type);
  const isReply = ['model', 'usage', 'stop_reason', 'id'].some((key) => key in message) || 'requestId' in record;
  return isReply || types.includes('tool_use') || types.includes('thinking') ? 'assistant' : 'user';
}
