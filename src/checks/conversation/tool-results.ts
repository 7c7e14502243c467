import { readBlock } from '../../engine/draft.ts';
import { replacing } from '../../engine/step.ts';
import { asArray } from '../../session/json.ts';
import { isResult, textBlock } from '../../session/record/api-blocks.ts';
import { flatten, plainText } from '../../session/text/readable.ts';
import { type Check, error } from '../check.ts';

const STALE_REFERENCE = /Tool reference .* not found|tool_reference/i;

export const toolResults: Check = {
  id: 'tool-results',
  phase: 'conversation',
  summary: 'The content of each tool result is what the API allows.',
  cause:
    'An error result is empty or holds more than text, or content is neither text nor a list. A `tool_reference` to a tool that is no longer offered fails too, which only a recorded error can show.',
  repair: 'Says in words that the tool failed, keeping any image, and turns other content into text.',
  clients:
    'Both tested clients send such error results as they are. Clients from 2.1.233 drop stale references to local tools.',
  errors: new RegExp(`if is_error is true|${STALE_REFERENCE.source}`, 'i'),
  *find({ blocks }, { recorded }) {
    const hasStaleReference = STALE_REFERENCE.test(recorded?.text ?? '');
    for (const block of blocks) {
      const { line } = block;
      if (block.type === 'tool_reference' && hasStaleReference) {
        yield error(line, 'the recorded error names a tool reference', replacing(block, 'keep it as text', flatten));
      }
      if (!isResult(block) || line.type !== 'user') continue;
      if (block.malformed) {
        const content = plainText(readBlock(block).content) || '(no output)';
        yield error(
          line,
          "a tool result's content is neither text nor a list",
          replacing(block, 'keep it as text', (value) => [{ ...value, content }]),
        );
      } else if (block.isError && block.blank) {
        const repair = replacing(block, 'say that the tool failed', (value) => [
          { ...value, content: 'The tool failed with no output.' },
        ]);
        yield error(line, 'an error result is empty, which the API refuses', repair);
      } else if (block.isError && block.items.some((item) => item.type !== 'text')) {
        const repair = replacing(block, 'say in words that the tool failed', ({ is_error: _, ...value }) => [
          { ...value, content: [textBlock('The tool failed:'), ...asArray(value.content)] },
        ]);
        yield error(line, 'an error result holds more than text, which the API refuses', repair);
      }
    }
  },
};
