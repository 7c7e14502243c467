import { type Draft, readBlock } from '../../engine/draft.ts';
import type { Repair } from '../../engine/step.ts';
import { textBlock } from '../../session/record/api-blocks.ts';
import { type Block, mediaIn } from '../../session/record/block.ts';
import { turnEnd } from '../../session/resume/exchanges.ts';
import { flatten } from '../../session/text/readable.ts';

/** A reply cannot hold media, so it goes into a message of its own after the turn. */
function handOver(draft: Draft, block: Block, media: readonly Block[]) {
  const { session } = draft;
  const exchange = session.exchanges.find(({ reply }) => reply.includes(block.line));
  const content = [textBlock('[Attached to the reply above:]'), ...media.map(readBlock)];
  draft.insertAfter((exchange && turnEnd(session, exchange)) ?? block.line, {
    type: 'user',
    message: { role: 'user', content },
    isMeta: true,
  });
}

/** Keeps what blocks say as text, and the images and PDFs in them as they are. */
export const keepingAsText = (
  blocks: readonly Block[],
  action = `keep ${blocks.length > 1 ? 'them' : 'it'} as text`,
): Repair => ({
  action,
  apply(draft) {
    for (const block of blocks) {
      const { line } = block;
      const media = line.isReply ? mediaIn([block]) : [];
      const replacement = flatten(readBlock(block), !line.isReply);
      // A block with no words is shown as JSON, which needs its type to make sense.
      const [first] = replacement;
      if (String(first?.text).startsWith('{')) replacement[0] = textBlock(`[${block.type}] ${first?.text}`);
      draft.replaceBlock(block, () => replacement);
      if (media.length) handOver(draft, block, media);
      if (!replacement.length) draft.release([line], 'the block holds nothing that was said');
    }
  },
});

/** Takes out a block that says nothing, or nothing that is not said elsewhere. */
export const dropping = (block: Block, action: string, reason: string): Repair => ({
  action,
  apply(draft) {
    draft.removeBlock(block);
    draft.release([block.line], reason);
  },
});
