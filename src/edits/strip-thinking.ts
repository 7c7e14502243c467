import { readBlock } from '../engine/draft.ts';
import { type Alteration, type Edit, removingThinking } from '../engine/step.ts';
import type { Sign } from '../session/file/skim.ts';
import { isThinking, textBlock } from '../session/record/api-blocks.ts';
import type { Block } from '../session/record/block.ts';
import { withoutFlattened } from '../session/text/flattened.ts';
import { count } from '../session/text/words.ts';

function* flattened(blocks: Block[]): Generator<Alteration> {
  const spans = blocks.flatMap((block) => {
    const answer = block.lead.startsWith('<think') ? withoutFlattened(String(readBlock(block).text)) : undefined;
    return answer === undefined ? [] : { block, answer };
  });
  if (!spans.length) return;
  yield {
    line: spans[0]?.block.line,
    message: 'thinking is kept as text',
    action: `remove ${count(spans.length, 'flattened span')}`,
    apply(draft) {
      draft.release(
        spans.map(({ block }) => block.line),
        'their thinking was kept as text',
      );
      for (const { block, answer } of spans)
        draft.replaceBlock(block, (value) => (answer.trim() ? [{ ...value, ...textBlock(answer) }] : []));
    },
  };
}

function* signed(blocks: Block[]): Generator<Alteration> {
  const thinking = blocks.filter(isThinking);
  if (!thinking.length) return;
  yield {
    line: thinking[0]?.line,
    message: 'thinking is kept as blocks',
    ...removingThinking(thinking),
  };
}

/** A line with either kind of thinking shows this. Some programs write `<` as an escape. */
export const SIGN_OF_THINKING: Sign = { needle: 'hink', pattern: /thinking"|(<|003c)think/i };

const mayThink = (block: Block) => isThinking(block) || block.lead.startsWith('<think');

export const stripThinkingEdit = (flattenedOnly: boolean): Edit => ({
  id: 'strip-thinking',
  *plan({ lines }) {
    const blocks = lines
      .filter((line) => line.type === 'assistant' && line.blocks.some(mayThink))
      .flatMap((line) => line.blocks);
    yield* flattened(blocks);
    if (!flattenedOnly) yield* signed(blocks);
  },
});
