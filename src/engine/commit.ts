import type { Line } from '../session/record/line.ts';
import { lastWritten } from '../session/resume/leaves.ts';
import type { Session } from '../session/resume/session.ts';
import { type Node, pathTo } from '../session/resume/tree.ts';
import { accountOf } from './account.ts';
import { applyDraft } from './apply.ts';
import { Draft } from './draft.ts';
import { type MarkerKind, markerFields } from './marker.ts';

/** Makes every client resume from `leaf`. 2.1.114 goes by the last line, and later clients by the pointer. */
function steer(session: Session, leaf: Node | undefined, kind: MarkerKind, isAlways = false): Session {
  const isThere = (end: Node | undefined) =>
    !isAlways && pathTo(end, (node) => (node === leaf || node.line.isMessage ? undefined : node.parent))[0] === leaf;
  const isLast = isThere(lastWritten(session));
  if (!leaf || (isLast && isThere(session.leaf))) return session;
  const draft = new Draft(session);
  if (isLast) draft.pointAt(session.oldClientLeaf?.line.uuid, leaf.line);
  else {
    const marker = draft.newRecord(leaf.line, leaf.line.uuid, markerFields(kind));
    draft.append({ ...marker, isSidechain: session.isSubagent });
    draft.pointAt(marker.uuid, leaf.line);
  }
  return applyDraft(draft).session;
}

/** With the leaf removed, the last line of the file can belong to another branch. */
function keepBranch(before: Session, after: Session, removed: ReadonlySet<Line>): Session {
  const leaf = before.path.findLast(({ line }) => !removed.has(line.original));
  const survivor = leaf && after.nodeOf(leaf.line);
  if (!survivor || leaf === before.leaf || after.nodeOf(before.leaf?.line ?? leaf.line)) return after;
  const isElsewhere = (end: Node | undefined) => !end || (end !== survivor && before.nodeOf(end.line));
  if (!isElsewhere(after.leaf) && !isElsewhere(after.oldClientLeaf)) return after;
  // The removed line may have been the only sign of a retry, so the marker takes its place as the evidence.
  return steer(after, survivor, accountOf(before).lost.length ? 'repair' : 'choice');
}

/** A parallel result is sent from its side branch only while it is a result. Once it is text, it has to join the chain. */
function threadSideLines(before: Session, after: Session): Session {
  const isStranded = (line: Line) => {
    const node = after.nodeOf(line);
    return node && !node.isSent && node.line.hasResult !== line.hasResult && !before.nodeOf(line)?.isOnPath;
  };
  if (before.sent.length === before.path.length || !before.sent.some(isStranded)) return after;
  const draft = new Draft(after);
  let last: Node | undefined;
  let next: Node | undefined;
  for (const line of before.sent) {
    const node = after.nodeOf(line);
    if (node?.isOnPath) [last, next] = [node, node.children.find((child) => child.isOnPath)];
    else if (node && last && isStranded(line)) {
      draft.set(node.line, { parentUuid: last.line.uuid });
      if (next) draft.set(next.line, { parentUuid: node.line.uuid });
      last = node;
    }
  }
  const threaded = applyDraft(draft).session;
  return last && !last.isOnPath && !next ? steer(threaded, threaded.nodeOf(last.line), 'repair') : threaded;
}

/** Carries out a draft, and keeps the clients on the branch that it means. */
export function commit(draft: Draft): Session {
  const { session: before, leaf } = draft;
  const { session, removed } = applyDraft(draft);
  if (leaf) return steer(session, session.byUuid.get(leaf.uuid), leaf.kind, leaf.kind === 'choice');
  return threadSideLines(before, keepBranch(before, session, removed));
}
