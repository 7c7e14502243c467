import { isThinking } from '../session/record/api-blocks.ts';
import type { Line } from '../session/record/line.ts';
import { contentOf } from '../session/record/record.ts';
import type { Session } from '../session/resume/session.ts';
import { removingThinking, type Step } from './step.ts';

const reachesModel = (line: Line) => line.isSpoken || line.type === 'attachment';
const sameContent = (a: Line, b: Line) =>
  a === b || (a.tokens === b.tokens && JSON.stringify(contentOf(a.peek())) === JSON.stringify(contentOf(b.peek())));

/** The sent lines from the first message that differs from what was sent before. */
function sentSinceChange(before: Session, after: Session): readonly Line[] {
  const old = before.resumed.filter(reachesModel);
  const now = after.sent.filter(reachesModel);
  let first = now.findIndex((line, at) => !old[at] || !sameContent(old[at], line));
  if (first < 0) return [];
  // The API refuses a reply with only some of its thinking, so go back to where a changed reply starts.
  const id = now[first]?.messageId ?? old[first]?.messageId;
  if (id) first = Math.min(first, ...[now.findIndex((line) => line.messageId === id)].filter((at) => at >= 0));
  return now.slice(first);
}

/** A signature covers everything before it, so thinking cannot outlive a change to what is sent. */
export const laterThinking = (before: Session): Step => ({
  id: 'signed-thinking',
  *find(session) {
    if (!session.blocks.some(isThinking)) return;
    const blocks = sentSinceChange(before, session).flatMap((line) => line.blocks.filter(isThinking));
    if (!blocks.length) return;
    yield {
      severity: 'error',
      line: blocks[0]?.line,
      message: 'thinking from here on was signed for the conversation as it stood before this change',
      repair: removingThinking(blocks),
    };
  },
});
