import type { Line } from '../record/line.ts';

/** A line's place in the tree. Lines outlive edits; nodes belong to one state of the session. */
export interface Node {
  line: Line;
  /** Position among the nodes, in file order. */
  index: number;
  /** As the client links it, which for a kept tail is not what `parentUuid` says. */
  parent: Node | undefined;
  children: readonly Node[];
  /** Before the last compaction, in a file where the client drops such lines. */
  isPruned: boolean;
  isOnPath: boolean;
  isSent: boolean;
  /** The last walk that passed here: a set of a million nodes would cost more than the walk. */
  walk: number;
}

let walks = 0;
const NO_CHILDREN: readonly Node[] = [];

export function linkChildren(nodes: readonly Node[]): void {
  for (const node of nodes) {
    const { parent } = node;
    // Most lines have one child, and a literal takes a tenth of the room of a list that has been pushed to.
    if (parent?.children === NO_CHILDREN) parent.children = [node];
    else (parent?.children as Node[] | undefined)?.push(node);
  }
}

export function indexNodes(lines: readonly Line[]) {
  const nodes: Node[] = [];
  const byUuid = new Map<string, Node>();
  for (const line of lines) {
    if (!line.isLink || !line.uuid) continue;
    const earlier = byUuid.get(line.uuid);
    // For the client, a later line with the same uuid takes the earlier one's place.
    if (earlier) earlier.line = line;
    else {
      const node = {
        line,
        index: nodes.length,
        parent: undefined,
        children: NO_CHILDREN,
        isPruned: false,
        isOnPath: false,
        isSent: false,
        walk: 0,
      };
      nodes.push(node);
      byUuid.set(line.uuid, node);
    }
  }
  for (const node of nodes) {
    const { parent } = node.line;
    const previous = node.index ? nodes[node.index - 1] : undefined;
    if (parent) node.parent = previous?.line.uuid === parent ? previous : byUuid.get(parent);
  }
  return { nodes, byUuid };
}

/** From the root down to `leaf`. It starts at a compaction, a lost parent, or a loop. */
export function pathTo(leaf: Node | undefined, parentOf = (node: Node) => node.parent): Node[] {
  const path: Node[] = [];
  const walk = ++walks;
  for (let node = leaf; node && node.walk !== walk; node = parentOf(node)) {
    node.walk = walk;
    path.push(node);
    if (node.line.isBoundary) break;
  }
  return path.reverse();
}

/** The node and everything below it that `enters` lets in, parents first. */
export function subtree(top: Node, enters: (node: Node) => boolean = () => true): Node[] {
  const found = [top];
  const walk = ++walks;
  top.walk = walk;
  for (const node of found) {
    for (const child of node.children) {
      if (child.walk === walk || !enters(child)) continue;
      child.walk = walk;
      found.push(child);
    }
  }
  return found;
}

/** Clients link straight through progress lines, and never end on one. */
export const isProgress = (node: Node) => node.line.type === 'progress';

/** Whether nothing but progress lines hangs from it. */
export const isTip = (node: Node) =>
  !isProgress(node) && node.children.every((child) => isProgress(child) && subtree(child).every(isProgress));

/** Orders nodes by time, and by file order where time does not tell. */
export const byTime = (a: Node, b: Node) => a.line.time - b.line.time || a.index - b.index;

/** The end of the latest branch among `nodes`, which hold a whole subtree. */
export const latestTip = (nodes: readonly Node[]): Node | undefined =>
  nodes.filter(isTip).reduce<Node | undefined>((a, b) => (a && byTime(a, b) > 0 ? a : b), undefined);
