import type { Line } from '../session/record/line.ts';
import { Refusal } from '../session/refusal.ts';
import type { Session } from '../session/resume/session.ts';
import type { Node } from '../session/resume/tree.ts';
import { count } from '../session/text/words.ts';
import { applyDraft } from './apply.ts';
import { Draft } from './draft.ts';

export const engineFault = (what: string) =>
  new Refusal(
    `${what}, so nothing was written. This is a bug in cdce; please report it with \`cdce doctor --json --redact\``,
  );

/** The lines that were sent, that no repair removed, and that are no longer sent. */
function lostLines(before: Session, after: Session, removed: ReadonlySet<Line>): Line[] {
  const sent = new Set(after.sent.map((line) => line.original));
  return before.sent.filter((line) => line.isSpoken && !sent.has(line.original) && !removed.has(line.original));
}

/** With the leaf removed, the last line of the file can belong to another branch. */
function keepBranch(before: Session, after: Session, removed: ReadonlySet<Line>): Session {
  const leaf = before.path.findLast(({ line }) => !removed.has(line.original));
  const survivor = leaf && after.nodeOf(leaf.line);
  if (!survivor || leaf === before.leaf) return after;
  const isElsewhere = (end: Node | undefined) => !end || (end !== survivor && before.nodeOf(end.line));
  if (!isElsewhere(after.leaf) && !(before.newest === before.leaf && isElsewhere(after.newest))) return after;
  const draft = new Draft(after);
  draft.makeLive(survivor);
  return applyDraft(draft).session;
}

/** A parallel result is sent from its side branch only while it is a result. Once it is text, it has to join the chain. */
function threadSideLines(before: Session, after: Session, lost: readonly Line[]): Session {
  const draft = new Draft(after);
  const sideways = new Set(lost.filter((line) => !before.nodeOf(line)?.isOnPath));
  let last: Node | undefined;
  let next: Node | undefined;
  for (const line of before.sent) {
    const node = after.nodeOf(line);
    if (node?.isOnPath) [last, next] = [node, node.children.find((child) => child.isOnPath)];
    else if (node && last && sideways.has(line)) {
      draft.set(node.line, { parentUuid: last.line.uuid });
      if (next) draft.set(next.line, { parentUuid: node.line.uuid });
      last = node;
    }
  }
  if (last && !last.isOnPath && !next) draft.makeLive(last);
  return applyDraft(draft).session;
}

/** Applies a draft, and makes sure that it took nothing from the conversation that it did not mean to. */
export function commit(draft: Draft, id: string): Session {
  const before = draft.session;
  const { session: applied, removed } = applyDraft(draft);
  if (draft.mayChangeBranch) return applied;
  const steered = keepBranch(before, applied, removed);
  const stranded = lostLines(before, steered, removed);
  if (!stranded.length) return steered;
  const threaded = threadSideLines(before, steered, stranded);
  const lost = lostLines(before, threaded, removed);
  if (lost.length) throw engineFault(`the repair "${id}" would lose ${count(lost.length, 'message')}`);
  return threaded;
}
