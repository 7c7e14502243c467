import { CLIENT } from '../limits.ts';
import type { Line } from '../record/line.ts';
import type { Node } from './tree.ts';

/**
 * The nodes that a resume along `path` sends. Parallel tool calls fork the tree, so this is more than the path:
 * the other lines of each reply and their results follow the reply's last line on it.
 */
export function sentAlong(path: readonly Node[], nodes: readonly Node[]): Node[] {
  const taken = new Uint8Array(nodes.length);
  for (const node of path) taken[node.index] = 1;
  const isPruned = path.some((node) => node.isPruned) ? () => false : (node: Node) => node.isPruned;

  const sideways = new Map<string, Node[]>();
  for (const node of nodes) {
    if (taken[node.index] || isPruned(node)) continue;
    const id = node.line.hasResult ? callerOf(node)?.line.messageId : node.line.messageId;
    if (!id) continue;
    const group = sideways.get(id);
    if (group) group.push(node);
    else sideways.set(id, [node]);
  }
  if (!sideways.size) return [...path];

  const sent: Node[] = [];
  for (const node of path.toReversed()) {
    const id = node.line.messageId;
    const group = id ? sideways.get(id)?.reverse() : undefined;
    if (id && group) {
      sideways.delete(id);
      for (const other of group) if (other.line.hasResult) sent.push(other);
      for (const other of group) if (!other.line.hasResult) sent.push(other);
    }
    sent.push(node);
  }
  return sent.reverse();
}

function callerOf(result: Node): Node | undefined {
  let { parent } = result;
  // Links that point forward could loop.
  while (parent?.line.type === 'progress' && parent.parent && parent.parent.index < parent.index)
    parent = parent.parent;
  return parent;
}

export const countMessages = (lines: Iterable<Line>) => {
  let total = 0;
  for (const line of lines) if (line.isCounted) total++;
  return total;
};

export const sumTokens = (lines: readonly Line[]) =>
  lines.reduce((sum, line) => sum + (line.apiError ? 0 : line.tokens), 0);

/**
 * The client's guess at a lost parent: the nearest line written shortly before, which may be on any branch.
 * Where a line that is taken `staysTaken`, it is passed over only once.
 */
export function timeBridge(
  nodes: readonly Node[],
  staysTaken = false,
): (orphan: Node, isTaken: (node: Node) => boolean) => Node | undefined {
  const byTime = nodes
    .map((node) => ({ node, time: node.line.time }))
    .filter(({ node, time }) => !Number.isNaN(time) && !node.isPruned && node.line.type !== 'progress')
    .sort((a, b) => b.time - a.time);
  /** By where a search starts, how far the lines from there are known to be taken. */
  const passed = new Map<number, number>();
  return (orphan, isTaken) => {
    const { time, isSidechain } = orphan.line;
    let [low, high] = [0, byTime.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((byTime[middle]?.time ?? 0) > time) low = middle + 1;
      else high = middle;
    }
    const start = low;
    low = passed.get(start) ?? low;
    for (let entry = byTime[low]; staysTaken && entry && isTaken(entry.node); entry = byTime[low])
      passed.set(start, ++low);
    for (let entry = byTime[low]; entry && time - entry.time <= CLIENT.bridgeMs; entry = byTime[++low]) {
      if (entry.node !== orphan && !isTaken(entry.node) && entry.node.line.isSidechain === isSidechain)
        return entry.node;
    }
    return undefined;
  };
}
