import type { SaveMedia } from '../checks/check.ts';
import { takeOut } from '../checks/conversation/media.ts';
import { answering, unexplained } from '../checks/unexplained.ts';
import { readBlock } from '../engine/draft.ts';
import type { Edit } from '../engine/step.ts';
import { standingErrors } from '../session/api-error/api-error.ts';
import { asObject } from '../session/json.ts';
import { type Block, mediaIn } from '../session/record/block.ts';
import type { Line } from '../session/record/line.ts';
import { Refusal } from '../session/refusal.ts';
import type { Session } from '../session/resume/session.ts';
import { count } from '../session/text/words.ts';

const MOST_LISTED = 20;
/** With this much of the context freed, "Prompt is too long" no longer calls for a trim. */
const TELLING_SHARE = 0.5;

/** A document can also be plain text, which no model refuses. */
const isBinary = (block: Block) =>
  block.media !== undefined || !['text', 'content'].includes(String(asObject(readBlock(block).source)?.type));

const droppable = (lines: readonly Line[]) => lines.flatMap((line) => mediaIn(line.blocks)).filter(isBinary);

function namedMedia(session: Session, numbers: readonly number[]): Block[] {
  const wanted = new Set(numbers);
  const media = droppable(session.lines.filter((line) => wanted.has(session.numberOf(line))));
  const found = new Set(media.map(({ line }) => session.numberOf(line)));
  const empty = numbers.find((number) => !found.has(number));
  if (empty === undefined) return media;
  const others = [...new Set(droppable(session.sent).map(({ line }) => session.numberOf(line)))];
  const hint = others.length
    ? `Those that are sent are on ${others.length > 1 ? 'lines' : 'line'} ${others.length > MOST_LISTED ? '…, ' : ''}${others.slice(-MOST_LISTED).join(', ')}`
    : 'The session sends none';
  throw new Refusal(`line ${empty} holds no image or PDF, so nothing was changed. ${hint}`);
}

/** Replaces the images and PDFs on the named lines, or all that are sent, with a line of text. */
export const dropMediaEdit = (numbers: readonly number[] | true, save: SaveMedia | undefined): Edit => ({
  id: 'drop-media',
  *plan(session) {
    const sent = droppable(session.sent);
    const media = numbers === true ? sent : namedMedia(session, numbers);
    // The user has said which of them the refusals are about, so they must not go on to accuse the others.
    const dropped = new Set(media);
    const isPartial = sent.some((block) => !dropped.has(block));
    const answered = isPartial ? standingErrors(session, 'media', 'unstated', 'request-size') : [];
    const freed = sent.reduce((sum, block) => sum + (dropped.has(block) ? block.tokens : 0), 0);
    if (freed > session.tokens * TELLING_SHARE) answered.push(...standingErrors(session, 'context'));
    for (const line of new Set(media.map((block) => block.line))) {
      const blocks = droppable([line]);
      const kinds = new Set(blocks.map(({ type }) => (type === 'image' ? 'image' : 'PDF')));
      yield {
        line,
        message: `the line holds ${count(blocks.length, kinds.size > 1 ? 'file' : [...kinds].join())}`,
        ...answering(answered, {
          action: `put text in ${blocks.length > 1 ? 'their' : 'its'} place`,
          apply: (draft) => blocks.map((block) => takeOut(draft, block, 'the user dropped it', save)),
        }),
      };
    }
  },
});

/** Takes out the images and PDFs right after which the API began to refuse. */
export const dropSuspectsEdit = (save: SaveMedia | undefined): Edit => ({
  id: 'drop-media',
  plan(session) {
    const numbers = unexplained(session).suspects.map(({ line }) => session.numberOf(line));
    return dropMediaEdit(numbers, save).plan(session);
  },
});
