import { asArray, asString, isObject } from '../json.ts';
import type { Line } from '../record/line.ts';
import { keptFields } from '../record/references.ts';
import type { Node } from './tree.ts';

export type CompactionFault = 'no-metadata' | 'lost-line' | 'lost-anchor' | 'cut-segment' | 'no-segment';

/** The last compaction of a session. */
export interface Compaction {
  boundary: Node;
  namesTail: boolean;
  /** The line after which the kept tail is sent. */
  anchor: Node | undefined;
  /** The kept tail as the newest client finds it; empty where it drops the tail. */
  kept: Node[];
  faults: CompactionFault[];
}

/** Head to tail by parent links; undefined where the walk does not get there. */
function walkSegment(head: Node | undefined, tail: Node | undefined): Node[] | undefined {
  const walked = new Set<Node>();
  for (let node = tail; node && !walked.has(node); node = node.parent) {
    walked.add(node);
    if (node === head) return [...walked].reverse();
  }
  return undefined;
}

export const namesTail = (boundary: Node) => Boolean(keptFields(boundary.line.peek()).segment);

/** A summary is written in the same moment as its boundary. */
const SUMMARY_DELAY_MS = 1000;

/** Other tools write summaries without the client's flag. */
function readsAsSummary({ line }: Node, boundary: Line): boolean {
  if (line.isSummary) return true;
  if (!line.prompt) return false;
  return (
    Math.abs(line.time - boundary.time) < SUMMARY_DELAY_MS ||
    boundary.references.includes(line.uuid ?? '') ||
    line.peek().isVisibleInTranscriptOnly === true
  );
}

/** The summary that a path starts with, which stands for all that came before. Its boundary may be lost. */
export function summaryOf(path: readonly Node[]): Node | undefined {
  const [root] = path;
  if (!root?.line.isBoundary) {
    const first = path.find(({ line }) => line.isMessage);
    return first?.line.isSummary ? first : undefined;
  }
  // A partial compaction sends its kept lines before the summary.
  const first = path.find((node) => node.index > root.index && node.line.isMessage && !node.line.isMeta);
  const own = path.find(({ line }) => line.isSummary);
  return own ?? (first && readsAsSummary(first, root.line) ? first : undefined);
}

export function readCompaction(boundary: Node, byUuid: ReadonlyMap<string, Node>): Compaction {
  const record = boundary.line.peek();
  const find = (id: unknown) => byUuid.get(asString(id) ?? '');
  const { segment, list } = keptFields(record);
  const listed = asArray(list?.uuids).map(find);
  const faults: CompactionFault[] = isObject(record.compactMetadata) ? [] : ['no-metadata'];
  if (!segment && !listed.length) return { boundary, namesTail: false, anchor: undefined, kept: [], faults };

  const ends = segment ? [find(segment.headUuid), find(segment.tailUuid)] : [listed[0], listed.at(-1)];
  const walked = walkSegment(ends[0], ends[1]);
  const anchor = find((listed.length ? list : segment)?.anchorUuid);
  if ([...listed, ...ends].includes(undefined)) faults.push('lost-line');
  else if (segment && !walked) faults.push('cut-segment');
  else if (!segment && walked) faults.push('no-segment');
  if (!anchor || (segment && !find(segment.anchorUuid))) faults.push('lost-anchor');

  const kept = !anchor || listed.includes(undefined) ? [] : listed.length ? (listed as Node[]) : (walked ?? []);
  return { boundary, namesTail: true, anchor, kept: [...new Set(kept)].filter((node) => node !== anchor), faults };
}

/** Moves the kept tail to where it is sent: after the anchor, and before whatever follows the anchor. */
export function spliceKeptTail({ anchor, kept }: Compaction, nodes: readonly Node[]): void {
  if (!kept.length) return;
  for (const node of nodes) if (node.parent === anchor && node !== anchor) node.parent = kept.at(-1);
  for (const [index, node] of kept.entries()) {
    node.parent = kept[index - 1] ?? anchor;
    node.isPruned = false;
  }
}
