import { replacing } from '../../engine/step.ts';
import {
  isCall,
  isServerCall,
  isServerResult,
  isThinking,
  PERMITTED_KEYS,
  PRIVATE_TYPES,
} from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import { flatten } from '../../session/text/readable.ts';
import { preview } from '../../session/text/words.ts';
import { BOTH_CLIENTS, type Check, error, note } from '../check.ts';

/** From claude.ai and from other vendors' APIs. */
const REFUSED = new Set([
  ...PRIVATE_TYPES,
  ...'token_budget voice_note knowledge local_resource webpage_metadata rag_reference image_gallery'.split(' '),
  ...'input_text output_text input_image image_url reasoning refusal function_call function_call_output tool_call resource resource_link'.split(
    ' ',
  ),
]);

function isMisplaced(block: Block): boolean {
  if (block.owner) return isThinking(block) || block.type.endsWith('tool_use') || block.type.endsWith('tool_result');
  return block.line.type === 'user' && (isThinking(block) || isCall(block) || isServerCall(block));
}

export const blockTypes: Check = {
  id: 'block-types',
  phase: 'conversation',
  summary: 'Every content block is of a type that the API takes, in a place where it takes it.',
  cause:
    'A block from claude.ai or another vendor was copied in, or a beta block is replayed without its beta. A type that cdce has never heard of is a note, unless it is imported or a recorded error names it.',
  repair: "Keeps what is readable in the block as text. claude.ai's private blocks are removed.",
  clients: BOTH_CLIENTS,
  errors: /Input tag .* found using .?type.? does not match/i,
  *find(session, { recorded }) {
    const named = recorded && /Input tag '([^']+)'/.exec(recorded.text)?.[1];
    const noted = new Set<string>();
    for (const block of session.blocks) {
      const { type, line } = block;
      const isKnown = PERMITTED_KEYS.has(type) || isServerResult(block);
      if (!type || (isKnown && type !== named && !isMisplaced(block))) continue;
      const name = `"${preview(type, 40)}"`;
      if (isKnown || REFUSED.has(type) || type === named || session.imported.has(line)) {
        yield error(
          line,
          `the API refuses a ${name} block here`,
          replacing(block, 'keep what it says as text', flatten),
        );
      } else if (!noted.has(type)) {
        noted.add(type);
        yield note(line, `cdce does not know the block type ${name}, and leaves it`);
      }
    }
  },
};
