// A signature covers everything before it, so erasing a secret voids the thinking that follows.

import { accountOf } from '../../engine/account.ts';
import { type Edit, type Problem, removingThinking } from '../../engine/step.ts';
import { laterThinking } from '../../engine/thinking.ts';
import { readRange } from '../../session/file/source.ts';
import { asObject } from '../../session/json.ts';
import { isThinking } from '../../session/record/api-blocks.ts';
import { Flaw, type Line } from '../../session/record/line.ts';
import { contentOf } from '../../session/record/record.ts';
import { Session } from '../../session/resume/session.ts';
import { isWithAnotherVendor } from '../../session/resume/vendor.ts';
import type { Patch } from '../../session/text/spans.ts';
import { isSameMessage } from '../../session/text/substance.ts';

const SIGNATURE = /(?<=[^\\]"signature":\s?")[\w+/=-]+/g;

const isBroken = (line: Line) => (line.flaws & Flaw.broken) > 0;
const thinks = (line: Line) => line.blocks.some(isThinking);

const thinkingOf = (line: Line) => contentOf(line.peek()).map((block) => asObject(block)?.thinking);
const hasOtherThinking = (line: Line) =>
  line.original !== line && String(thinkingOf(line)) !== String(thinkingOf(line.original));

/** A display copy or a progress line is not sent, and so not signed. */
const isAltered = (line: Line) =>
  line.original !== line &&
  (isBroken(line) ||
    ((line.isSpoken || line.type === 'attachment' || line.tokens > 0) && !isSameMessage(line, line.original)));

/**
 * The lines that are altered or follow one that is, on any branch: a repair or `--leaf` may yet make it live. Where the
 * chain is cut or a line is broken, the line before stands in for the parent. Compacted history is never sent again.
 */
export function staleLines(session: Session): Line[] {
  if (isWithAnotherVendor(session)) return [];
  const account = accountOf(session);
  /** Lines by their uuids, and replies with a stale result by their message ids. */
  const stale = new Set<string | undefined>();
  const lines: Line[] = [];
  let isStale = false;
  for (const line of session.lines.filter((each) => each.isLink || isBroken(each))) {
    const [node, parent] = [session.nodeOf(line), session.byUuid.get(line.parent ?? '')?.line];
    const reply = line.hasResult ? parent?.messageId : undefined;
    if (parent && parent.number < line.number) isStale = stale.has(parent.uuid) || Boolean(reply && stale.has(reply));
    const isCompacted = node && !node.isSent && account.isCompacted(node);
    isStale = !isCompacted && !line.isBoundary && (isStale || isAltered(line));
    if (!isStale) continue;
    stale.add(line.uuid).add(reply);
    lines.push(line);
  }
  return lines;
}

/** Takes the signatures out of lines that no edit can reach. `fix` then knows that thinking for unsigned. */
export const unsigning = (lines: readonly Line[]): Patch[] =>
  lines.flatMap(({ body }) => {
    if (!('source' in body)) return [];
    return Array.from(readRange(body).toString('latin1').matchAll(SIGNATURE), ({ 0: signature, index }) => {
      return { start: body.start + index, end: body.start + index + signature.length, text: '' };
    });
  });

/** For a session whose erased lines have their earlier forms as `original`. */
export const staleThinkingEdit: Edit = {
  id: 'scrub',
  *plan(session) {
    const before = new Session(session.lines.map((line) => line.original));
    for (const { line, message, repair } of laterThinking(before, session).find(session) as Iterable<Problem>)
      if (repair) yield { line, message, ...repair };
    const stale = new Set(staleLines(session).filter(thinks));
    // A signature holds its own thinking, encrypted, so that goes from compacted history too.
    if (!isWithAnotherVendor(session))
      for (const line of session.lines) if (thinks(line) && hasOtherThinking(line)) stale.add(line);
    // The API refuses a reply with only some of its thinking.
    const replies = new Set([...stale].map((line) => line.messageId));
    const lines = session.lines.filter((line) => stale.has(line) || (line.messageId && replies.has(line.messageId)));
    const blocks = lines.flatMap((line) => line.blocks.filter(isThinking));
    if (blocks.length)
      yield { line: lines[0], message: 'thinking was signed over a secret', ...removingThinking(blocks) };
  },
};
