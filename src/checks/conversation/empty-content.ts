import { readBlock } from '../../engine/draft.ts';
import type { Problem } from '../../engine/step.ts';
import { replacing } from '../../engine/step.ts';
import { isThinking, textBlock } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import type { Line } from '../../session/record/line.ts';
import { setContent } from '../../session/record/record.ts';
import { isSpacer } from '../../session/resume/exchanges.ts';
import { plainText } from '../../session/text/readable.ts';
import { type Check, error, warning } from '../check.ts';
import { dropping } from './as-text.ts';

const isBlankText = (block: Block) => block.type === 'text' && block.blank;

/** A prompt stays as a placeholder, so that the replies around it stay apart. */
const emptyPrompt = (line: Line): Problem =>
  error(line, 'a user message is empty, which the API refuses', {
    action: 'put "(empty message)" in it',
    apply: (draft) => draft.update(line, (record) => setContent(record, [textBlock('(empty message)')])),
  });

function blankText(block: Block): Problem {
  const text = plainText(readBlock(block).text);
  const repair = text.trim()
    ? replacing(block, 'keep what it holds as text', (value) => [{ ...value, text }])
    : dropping(block, 'remove it', 'the text is empty');
  return error(block.line, 'a text block is empty; the API answers "text content blocks must be non-empty"', repair);
}

export const emptyContent: Check = {
  id: 'empty-content',
  phase: 'conversation',
  summary: 'No message and no text block is empty.',
  cause:
    'An image was pasted with no caption, a stream produced an empty block, or a script stripped a message bare. A reply line of white space alone is normal, except between two thinking blocks.',
  repair: 'Removes the block, and relinks around a line that is left empty.',
  clients: '2.1.114 fails on all of these; 2.1.358 drops some itself.',
  subjects: ['empty'],
  *find({ exchanges }) {
    for (const { reply, after } of exchanges) {
      for (const [at, line] of reply.entries()) {
        const thinks = (other: Line | undefined) => other?.blocks.some(isThinking);
        if (isSpacer(line) && !(thinks(reply[at - 1]) && thinks(reply[at + 1]))) continue;
        if (!line.blocks.length)
          yield warning(line, 'a reply line has no content', {
            action: 'remove it',
            apply(draft) {
              draft.remove(line);
              draft.release([line], 'the line is empty');
            },
          });
        for (const block of line.blocks) if (isBlankText(block)) yield blankText(block);
      }
      for (const line of after) {
        if (line.blocks.every((block) => isBlankText(block) && !(block.malformed && block.length)))
          yield emptyPrompt(line);
        else {
          for (const block of line.blocks) {
            if (isBlankText(block)) yield blankText(block);
            for (const item of block.items) if (isBlankText(item)) yield blankText(item);
          }
        }
      }
    }
  },
};
