import {
  isCall,
  isMedia,
  isServerCall,
  isServerResult,
  isThinking,
  PERMITTED_KEYS,
  PRIVATE_TYPES,
} from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import { vendorsOwn } from '../../session/resume/vendor.ts';
import { preview } from '../../session/text/words.ts';
import { BOTH_CLIENTS, type Check, error, note } from '../check.ts';
import { keepingAsText } from './as-text.ts';

/** From claude.ai and from other vendors' APIs. */
const REFUSED = new Set([
  ...PRIVATE_TYPES,
  ...'token_budget voice_note knowledge local_resource webpage_metadata rag_reference image_gallery'.split(' '),
  ...'input_text output_text input_image image_url reasoning refusal function_call function_call_output tool_call resource resource_link'.split(
    ' ',
  ),
]);

/** Every vendor takes these, so an error that mentions one is not about its type. */
const BASIC = new Set(['text', 'tool_use', 'tool_result', 'image', 'document', 'thinking']);

function isMisplaced(block: Block): boolean {
  if (block.owner) return isThinking(block) || block.type.endsWith('tool_use') || block.type.endsWith('tool_result');
  if (block.type === 'tool_reference') return true;
  if (block.line.isReply) return isMedia(block);
  return isThinking(block) || isCall(block) || isServerCall(block) || isServerResult(block);
}

export const blockTypes: Check = {
  id: 'block-types',
  phase: 'conversation',
  summary: 'Every content block is of a type that the API takes, in a place where it takes it.',
  cause:
    'A block from claude.ai or another vendor was copied in, or a beta block is replayed without its beta. A type that cdce has never heard of is a note, unless it is imported or a recorded error names it.',
  repair:
    "Keeps what is readable in the block as text. An image or PDF in a reply moves to a message after it. claude.ai's private blocks are removed.",
  clients: BOTH_CLIENTS,
  subjects: ['block-type'],
  *find(session, { recorded }) {
    const isVendorsOwn = vendorsOwn(session);
    const noted = new Set<string>();
    for (const block of session.blocks) {
      const { type, line } = block;
      const isKnown = PERMITTED_KEYS.has(type) || isServerResult(block);
      const isNamed = recorded.length > 0 && !BASIC.has(type) && recorded.some(({ names }) => names.has(type));
      if (!type || (isKnown && !isNamed && !isMisplaced(block)) || isVendorsOwn(line)) continue;
      const name = `"${preview(type, 40)}"`;
      if (isKnown || REFUSED.has(type) || isNamed || session.imported.has(line)) {
        const action = isMedia(block) ? 'move it to a message after the reply' : 'keep what it says as text';
        yield error(line, `the API refuses a ${name} block here`, keepingAsText([block], action));
      } else if (!noted.has(type)) {
        noted.add(type);
        yield note(line, `cdce does not know the block type ${name}, and leaves it`);
      }
    }
  },
};
