import type { Line } from '../record/line.ts';
import { sentAlong, timeBridge } from './sent.ts';
import { type Node, pathTo } from './tree.ts';

/** What one client sends of a file as it stands. */
export interface Resume {
  lines: readonly Line[];
  /** Those that it reaches only through the damage: by guessing at a lost parent, or by stopping at a broken line. */
  accidental: ReadonlySet<Line>;
}

export const NO_ACCIDENTS: ReadonlySet<Line> = new Set();

/** A client's walk from `leaf`: it does not see pruned lines, and bridges a lost parent by time. */
export function resumeFrom(leaf: Node | undefined, nodes: readonly Node[]): Resume {
  const taken = new Set<Node>();
  let bridge: ReturnType<typeof timeBridge> | undefined;
  let linked = Number.POSITIVE_INFINITY;
  const path = pathTo(leaf, (node) => {
    taken.add(node);
    if (node.parent ? !node.parent.isPruned : !node.line.parent) return node.parent;
    linked = Math.min(linked, taken.size);
    bridge ??= timeBridge(nodes, true);
    return bridge(node, (other) => taken.has(other));
  });
  const linesAlong = (along: readonly Node[]) => sentAlong(along, nodes).map((node) => node.line);
  const lines = linesAlong(path);
  if (linked >= path.length) return { lines, accidental: NO_ACCIDENTS };
  const sure = new Set(linesAlong(path.slice(-linked)));
  return { lines, accidental: new Set(lines.filter((line) => !sure.has(line))) };
}
