import { readBlock } from '../engine/draft.ts';
import { removingThinking, thinkingRemoval } from '../engine/step.ts';
import { Sweep } from '../engine/sweep.ts';
import type { Stroke } from '../engine/swept-history.ts';
import type { Sign } from '../session/file/signs.ts';
import { isThinking, textBlock } from '../session/record/api-blocks.ts';
import type { Block } from '../session/record/block.ts';
import type { Line } from '../session/record/line.ts';
import { withoutFlattened } from '../session/text/flattened.ts';
import { count } from '../session/text/words.ts';

/** A line with either kind of thinking shows this. Some programs write `<` as an escape. */
const SIGN_OF_THINKING: Sign = { needle: 'hink', pattern: /thinking"|(<|003c)think/i };

const inReplies = (lines: readonly Line[], test: (block: Block) => boolean) =>
  lines.flatMap((line) => (line.type === 'assistant' ? line.blocks.filter(test) : []));

const flattened: Stroke = {
  message: 'thinking is kept as text',
  action: (spans) => `remove ${count(spans, 'flattened span')}`,
  find(lines) {
    const spans = inReplies(lines, ({ lead }) => lead.startsWith('<think')).flatMap((block) => {
      const answer = withoutFlattened(String(readBlock(block).text));
      return answer === undefined ? [] : { block, answer };
    });
    return {
      blocks: spans.map(({ block }) => block),
      apply(draft) {
        draft.release(
          spans.map(({ block }) => block.line),
          'their thinking was kept as text',
        );
        for (const { block, answer } of spans)
          draft.replaceBlock(block, (value) => (answer.trim() ? [{ ...value, ...textBlock(answer) }] : []));
      },
    };
  },
};

const signed: Stroke = {
  message: 'thinking is kept as blocks',
  action: thinkingRemoval,
  find(lines) {
    const blocks = inReplies(lines, isThinking);
    return { blocks, apply: removingThinking(blocks).apply };
  },
};

export const stripThinkingEdit = (flattenedOnly: boolean) =>
  new Sweep('strip-thinking', SIGN_OF_THINKING, flattenedOnly ? [flattened] : [flattened, signed]);
