import { sentBesides } from '../../engine/branches.ts';
import { addTo } from '../../session/groups.ts';
import { asString } from '../../session/json.ts';
import type { Line } from '../../session/record/line.ts';
import { lastWritten } from '../../session/resume/leaves.ts';
import type { Session } from '../../session/resume/session.ts';
import { byTime, isProgress, latestTip, type Node, pathTo, subtree } from '../../session/resume/tree.ts';
import { BOTH_CLIENTS, type Check, error } from '../check.ts';

/** The line that it was written after: its parent, or for a boundary the end of what was compacted. */
const predecessorOf = ({ byUuid }: Session, line: Line) =>
  byUuid.get((line.isBoundary ? asString(line.peek().logicalParentUuid) : line.parent) ?? '');

/** The lines with each link from `from` on held back until its predecessor has come. Undefined where links form a loop. */
function parentsFirst(session: Session, from: Node): Line[] | undefined {
  const ordered: Line[] = [];
  const placed = new Set<Node>();
  const waiting = new Map<Node, Line[]>();
  for (const line of session.lines) {
    const predecessor = line.isLink && line.number >= from.line.number ? predecessorOf(session, line) : undefined;
    if (predecessor && !placed.has(predecessor)) {
      addTo(waiting, predecessor, line);
      continue;
    }
    const freed = [line];
    for (const next of freed) {
      const node = next.isLink ? session.nodeOf(next) : undefined;
      if (!node) continue;
      placed.add(node);
      for (const follower of waiting.get(node) ?? []) freed.push(follower);
      waiting.delete(node);
    }
    for (const next of freed.length > 1 ? inTimeOrder(session, freed) : freed) ordered.push(next);
  }
  return waiting.size ? undefined : ordered;
}

/** Branches that were freed together go in the order in which they were written, each line after its predecessor. */
function inTimeOrder(session: Session, freed: Line[]): Line[] {
  const due = new Map<Node | undefined, Node | undefined>();
  for (const line of freed) {
    const [node, before] = [session.nodeOf(line), due.get(predecessorOf(session, line))];
    due.set(node, node && before && byTime(before, node) > 0 ? before : node);
  }
  const dueOf = (line: Line) => due.get(session.nodeOf(line));
  return freed.toSorted((a, b) => {
    const [x, y] = [dueOf(a), dueOf(b)];
    return x && y ? byTime(x, y) : 0;
  });
}

/** The client drops by position what lies before the last boundary, so a link may not point forward across one. */
function crossesBoundary(session: Session): Node | undefined {
  let passed = 0;
  const compactions = session.nodes.map(({ line }) => (line.isBoundary ? ++passed : passed));
  return session.nodes.find((node) => {
    if (!node.line.isBoundary && (!node.parent || node.parent.index < node.index)) return false;
    const predecessor = predecessorOf(session, node.line);
    if (!predecessor || predecessor.index <= node.index) return false;
    return node.line.isBoundary
      ? byTime(predecessor, node) < 0
      : compactions[predecessor.index] !== compactions[node.index];
  });
}

/** The file ends on a line that newer conversation follows, so that 2.1.114 stops short, or the branch is a guess. */
function endsEarly(session: Session): Node | undefined {
  const last = lastWritten(session);
  const later = last && subtree(last).filter((node) => !isProgress(node) && node.line.time > last.line.time);
  const sent = new Set(later?.length ? session.resumes[1].lines : []);
  return later?.find(({ line }) => !sent.has(line) && (line.isMessage || line.type === 'attachment'));
}

/** The earliest line above or below a misplaced one that stands before its own predecessor too. */
function firstAhead(session: Session, misplaced: Node): Node {
  const due = (node: Node) => predecessorOf(session, node.line)?.index ?? -1;
  const above = pathTo(misplaced).reduce(
    (first, node) => (node.index < first.index && due(node) > node.index ? node : first),
    misplaced,
  );
  return session.nodes
    .slice(0, above.index)
    .reduceRight((first, node) => (due(node) >= first.index ? node : first), above);
}

export const lineOrder: Check = {
  id: 'line-order',
  phase: 'chain',
  summary: 'No line is so far out of order that a client loses it.',
  cause:
    'A merge, a sync tool or writes that overtook each other put a line on the wrong side of a boundary, or an old line at the end of the file. Clients go by position there: they drop a summary that stands before its boundary, resume the compacted history, or stop at the old line. Elsewhere the client itself writes lines before their parents, which does no harm.',
  repair: 'Puts each line after the one that it follows. No line is changed.',
  clients: BOTH_CLIENTS,
  *find(session) {
    const crossing = session.compaction && crossesBoundary(session);
    const misplaced = crossing ?? endsEarly(session);
    const order = misplaced && parentsFirst(session, firstAhead(session, misplaced));
    if (!misplaced || !order) return;
    yield error(
      misplaced.line,
      `the line stands before the one that it follows, ${crossing ? 'across a compaction' : 'and client 2.1.114 stops short of it'}`,
      {
        action: 'put the lines back in their order',
        apply(draft) {
          draft.order = order;
          const end = latestTip(session.nodes.filter(({ line }) => session.isMain(line)));
          draft.release(
            sentBesides(session, pathTo(end)),
            'compacted or rewound, and sent only because lines were out of order',
          );
        },
      },
    );
  },
};
