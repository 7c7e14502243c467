import type { Line } from '../record/line.ts';
import { isProgress, isTip, latestTip, type Node, pathTo, subtree } from './tree.ts';

interface Tree {
  lines: readonly Line[];
  nodes: readonly Node[];
  byUuid: ReadonlyMap<string, Node>;
  isMain(line: Line): boolean;
}

/** The last line of the file that leads back to a message. */
export function lastWritten(tree: Tree): Node | undefined {
  const tried = new Set<Node>();
  const leadsToMessage = (start: Node | undefined) => {
    if (!start || start.isPruned || isProgress(start) || !tree.isMain(start.line)) return false;
    for (let node: Node | undefined = start; node && !tried.has(node); node = node.parent) {
      if (node.line.isMessage) return true;
      tried.add(node);
    }
    return false;
  };
  const line = tree.lines.findLast(({ isLink, uuid }) => isLink && leadsToMessage(tree.byUuid.get(uuid ?? '')));
  return tree.byUuid.get(line?.uuid ?? '');
}

/** The end of the line's branch, where what follows it stands earlier in the file. */
export function endBelow(tree: Tree, top: Node): Node {
  const tip = latestTip(subtree(top, (node) => tree.isMain(node.line)));
  return tip && !(tip.line.time < top.line.time) ? tip : top;
}

/** The newest client follows a pointer, unless the last line descends from the line that it names. */
export function newestClientLeaf(tree: Tree, last: Node | undefined, pointer: Line | undefined): Node | undefined {
  const pointed = tree.byUuid.get(pointer?.references[0] ?? '');
  if (!pointed || pointed.isPruned || !tree.isMain(pointed.line)) return last && endBelow(tree, last);
  if (pointed === last) return last;
  return !pathTo(last).includes(pointed) || pointer?.peek().explicit === true ? pointed : last;
}

/** 2.1.114 takes the last line, unless the whole tree has just one end. */
export function oldestClientLeaf(tree: Tree, last: Node | undefined): Node | undefined {
  if (!last || isTip(last)) return last;
  const [only, another] = tree.nodes.filter((node) => !node.isPruned && isTip(node));
  return only && !another ? only : last;
}
