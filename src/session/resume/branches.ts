import type { Session } from './session.ts';
import type { Node } from './tree.ts';

/** An end of the tree that a resume does not reach. */
export interface Branch {
  tip: Node;
  /** The live node that it leaves; none where it has a root of its own. */
  fork: Node | undefined;
  /** Its messages that are not sent today. */
  hidden: number;
}

/** The branches that hold conversation of their own, newest first. What a compaction replaced is not one. */
export function branchesOf(session: Session): Branch[] {
  const [root] = session.path;
  const floor = root?.line.isBoundary ? root.index : 0;
  const isOff = (node: Node) => !node.isOnPath && node.index >= floor && session.isMain(node.line);
  const isHidden = ({ isSent, line }: Node) => !isSent && line.isSpoken && !line.hasResult && !line.isMeta;

  const branches = new Map<Node, Branch>();
  const superseded = new Set<Node>();
  const tops = session.nodes.filter((node) => isOff(node) && !(node.parent && isOff(node.parent)));
  const pending = tops.map((node) => ({
    node,
    fork: node.parent?.isOnPath ? node.parent : undefined,
    hidden: 0,
    last: node,
  }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node, fork } = next;
    let { hidden, last } = next;
    if (!node.isSent && node.line.isCounted) hidden++;
    if (isHidden(node)) {
      if (last !== node) superseded.add(last);
      last = node;
    }
    const children = node.children.filter(isOff);
    for (const child of children) pending.push({ node: child, fork, hidden, last });
    const isLater = node.index > (branches.get(last)?.tip.index ?? -1);
    if (node.line.type !== 'progress' && isHidden(last) && isLater) branches.set(last, { tip: node, fork, hidden });
  }
  return [...branches]
    .flatMap(([last, branch]) => (superseded.has(last) ? [] : branch))
    .sort((a, b) => b.tip.index - a.tip.index);
}
