import { readBlock } from '../engine/draft.ts';
import { type Alteration, type Edit, removingThinking } from '../engine/step.ts';
import { isThinking, textBlock } from '../session/record/api-blocks.ts';
import type { Block } from '../session/record/block.ts';
import { count } from '../session/text/words.ts';

/** Where the span that opens `text` closes, and what it holds. Tags in backticks are mentions. */
function leadingSpan(text: string): { inside: string; rest: string } | undefined {
  const [opening, name] = /^\s*<(thinking|think)>/.exec(text) ?? [];
  if (!opening) return undefined;
  let depth = 0;
  for (const tag of text.matchAll(new RegExp(`(?<!\`)<(/?)${name}>|<(/?)${name}>(?!\`)`, 'g'))) {
    depth += tag[1] || tag[2] ? -1 : 1;
    if (!depth) return { inside: text.slice(opening.length, tag.index), rest: text.slice(tag.index + tag[0].length) };
  }
  return undefined;
}

/** A sentence that runs through the tags is about them: "<think> and </think> mark…", "<think>…</think> is how…". */
const isMention = ({ inside, rest }: { inside: string; rest: string }) =>
  /^ (is|are|tags?|blocks?|wraps|marks)\b/.test(rest) ||
  (/^([,.:;]| [a-z])/.test(rest) && /^( [a-z].*|\s*(…|\.{3})\s*)$/.test(inside));

/** The answer that follows flattened thinking; undefined where the text does not start with any. */
export function withoutFlattened(text: string): string | undefined {
  let answer: string | undefined;
  for (let span = leadingSpan(text); span && !isMention(span); span = leadingSpan(answer)) {
    answer = span.rest.replace(/^\s*\n|^[ \t]+/, '');
  }
  return answer;
}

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
