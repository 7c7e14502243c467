import { isThinking } from '../session/record/api-blocks.ts';
import type { Line } from '../session/record/line.ts';
import type { Session } from '../session/resume/session.ts';
import { isWithAnotherVendor } from '../session/resume/vendor.ts';
import { isSameMessage } from '../session/text/substance.ts';
import { removingThinking, type Step } from './step.ts';

const reachesModel = (line: Line) => line.isSpoken || line.type === 'attachment';
const thinks = (line: Line | undefined) => line?.blocks.some(isThinking) === true;

/** How far two lists of sent lines make the same request: the place in `now` after that, and the line that `old` has there. */
function commonStart(old: readonly Line[], now: readonly Line[]): { end: number; replaced: Line | undefined } {
  const earlier = old.filter(reachesModel);
  let [matched, end] = [0, 0];
  for (const [at, line] of now.entries()) {
    if (!reachesModel(line)) continue;
    const other = earlier[matched];
    if (!other || !isSameMessage(other, line)) return { end, replaced: other };
    [matched, end] = [matched + 1, at + 1];
  }
  return { end: now.length, replaced: undefined };
}

/**
 * The first sent line that was relinked, rebuilt or edited. The links above it are as the client wrote them, so the
 * thinking there was signed for that very conversation, even if the damage kept it from being sent.
 */
function firstAltered(before: Session, after: Session): Line | undefined {
  const forms = new Map(before.lines.map((line) => [line.original, line]));
  const isAltered = (line: Line) => {
    const form = forms.get(line.original);
    return form !== line && !(form && form.parent === line.parent && !line.isBoundary && isSameMessage(form, line));
  };
  const rest = after.sent.slice(commonStart(before.resumed, after.sent).end);
  // What follows a restored line may have been said in a resume that went without it.
  const at = rest.findIndex((line, place) => !line.isRestored && (isAltered(line) || rest[place - 1]?.isRestored));
  if (at < 0) return undefined;
  // A kept tail is sent after its boundary, but was written before it.
  const kept = new Set(after.compaction?.kept.map((node) => node.line));
  const isAtCompaction = rest[at]?.isBoundary || rest[at]?.isSummary;
  const lastKept = isAtCompaction ? rest.findLastIndex((line) => kept.has(line)) : -1;
  return rest.find((line, place) => (place > lastKept ? place >= at : kept.has(line) && isAltered(line)));
}

/**
 * A signature covers everything before it, so thinking cannot outlive a change to what is sent. `edited` is the
 * session with its structure repaired and its edits made.
 */
export const laterThinking = (before: Session, edited: Session): Step => ({
  id: 'signed-thinking',
  *find(session) {
    const { sent } = session;
    if (!sent.some(thinks) || isWithAnotherVendor(session)) return;
    const altered = firstAltered(before, edited)?.original;
    const { end, replaced } = commonStart(edited.sent, sent);
    const from = sent.findIndex((line, at) => at >= end || line.original === altered);
    if (from < 0) return;
    // The API refuses a reply with only some of its thinking.
    const replies = [sent.slice(from).find(thinks), thinks(replaced) ? replaced : undefined].map(
      (line) => line?.messageId,
    );
    const blocks = sent
      .filter((line, at) => at >= from || (line.messageId && replies.includes(line.messageId)))
      .flatMap((line) => line.blocks.filter(isThinking));
    if (!blocks.length) return;
    yield {
      severity: 'error',
      line: blocks[0]?.line,
      message: 'thinking from here on was signed for the conversation as it stood before this change',
      repair: removingThinking(blocks),
    };
  },
});
