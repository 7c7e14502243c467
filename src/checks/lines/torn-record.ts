import { isObject, type JsonObject } from '../../session/json.ts';
import { textBlock } from '../../session/record/api-blocks.ts';
import { contentOf, messageOf, setContent } from '../../session/record/record.ts';

const CUT_MARK = '[the rest of this message was lost]';

/** Thinking is left out, since its signature may be cut. */
function isUsable(block: unknown): boolean {
  if (!isObject(block)) return false;
  if (block.type === 'text') return typeof block.text === 'string' && block.text.trim() !== '';
  if (block.type === 'tool_use') return 'id' in block && 'name' in block && 'input' in block;
  return block.type === 'tool_result'
    ? 'tool_use_id' in block && 'content' in block
    : block.type === 'image' && 'source' in block;
}

const lastKey = (object: JsonObject) => Object.keys(object).at(-1);

/** What is worth keeping of a record whose end is lost: its readable content, or that it was a compaction. */
export function remainsOf(torn: JsonObject): JsonObject | undefined {
  const { parentUuid, isMeta, isCompactSummary, isApiErrorMessage, subtype, logicalParentUuid } = torn;
  if (subtype === 'compact_boundary') return { parentUuid, logicalParentUuid, type: 'system', subtype };
  const message = messageOf(torn);
  const type = message.role;
  if (type !== 'user' && type !== 'assistant') return undefined;
  const record = { parentUuid, type, message, isMeta, isCompactSummary, isApiErrorMessage };
  const content = contentOf(record).filter(isUsable);
  if (!content.length) return undefined;
  const isCutInContent = lastKey(torn) === 'message' && lastKey(message) === 'content';
  setContent(record, isCutInContent ? [...content, textBlock(CUT_MARK)] : content);
  return record;
}
