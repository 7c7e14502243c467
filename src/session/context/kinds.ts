import type { ContextKind } from '../../api.ts';
import { asObject, asString, type JsonObject } from '../json.ts';
import { isMedia, isThinking } from '../record/api-blocks.ts';
import type { Block } from '../record/block.ts';
import { contentOf } from '../record/record.ts';
import { STUB_OPENING } from '../record/trim-mark.ts';
import { masked } from '../secrets/mask.ts';
import { preview } from '../text/words.ts';
import { gistOf } from '../transcript/folded.ts';
import { userParts } from '../transcript/parts.ts';

/** How an import opens the text that it makes of other blocks. */
const FLATTENED: readonly [string, ContextKind][] = [
  ['[Tool call: ', 'toolCalls'],
  ['[Tool result', 'toolOutput'],
  ['[Tool error', 'toolOutput'],
  ['<thinking>\n', 'thinking'],
];

/** `prompts` and `replies` are what was said. A block of an unknown type counts as that, so that it is kept. */
export function kindOf(block: Block): ContextKind {
  const { line, type, lead } = block;
  if (isMedia(block)) return 'media';
  if (isThinking(block)) return 'thinking';
  if (block.owner || type.endsWith('tool_result')) return 'toolOutput';
  if (type.endsWith('tool_use')) return 'toolCalls';
  if (line.copyOf && lead.startsWith(STUB_OPENING)) return 'notes';
  if (line.type === 'assistant')
    return (line.isMarked && FLATTENED.find(([opening]) => lead.startsWith(opening))?.[1]) || 'replies';
  if (line.isSummary) return 'prompts';
  if (line.isMeta || (line.type !== 'user' && line.type !== 'attachment')) return line.isTyped ? 'prompts' : 'notes';
  return type !== 'text' || !/^(<|\[Request int)/.test(lead) || holdsTypedWords(block) ? 'prompts' : 'notes';
}

/** The client wraps its own texts in tags, and may put them before the user's words in one block. */
const holdsTypedWords = (block: Block) =>
  !block.lead.startsWith('<task-notif') &&
  userParts(asString(blockValue(block).text) ?? '').some(({ kind }) => kind === 'text');

export const blockValue = ({ line, index }: Block): JsonObject => asObject(contentOf(line.peek())[index]) ?? {};

const SUBJECT_LENGTH = 80;

/** The tool of a call that an import made text of. */
export const flattenedTool = (text: string) => /^\[Tool call: (.*)\]/.exec(text)?.[1] ?? '';

/** A call's tool, and what it worked on. The call may be one that an import made text of. */
export function describeCall(call: JsonObject): { tool: string; subject: string } {
  const text = asString(call.text);
  if (text !== undefined) {
    const subject = /^.*\n([\s\S]{0,400})/.exec(text)?.[1] ?? '';
    return { tool: preview(flattenedTool(text)), subject: preview(subject, SUBJECT_LENGTH) };
  }
  const { file_path: file } = asObject(call.input) ?? {};
  // The end of a path says more than its start.
  const isLongPath = typeof file === 'string' && file.length > SUBJECT_LENGTH;
  const subject = isLongPath ? `…${masked(file).slice(1 - SUBJECT_LENGTH)}` : gistOf({ input: call.input });
  return { tool: preview(String(call.name)), subject: preview(subject, SUBJECT_LENGTH) };
}
