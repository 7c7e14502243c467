import { asObject } from '../../session/json.ts';
import type { Line } from '../../session/record/line.ts';
import type { Session } from '../../session/resume/session.ts';
import { byTime, isProgress, isTip, type Node, pathTo, subtree } from '../../session/resume/tree.ts';
import { firstMessageBelow, type Link, Scales } from './evidence/weigh.ts';

export interface Break extends Link {
  node: Node;
  kind: 'lost' | 'loop' | 'unlinked' | 'unknown-type';
  /** The parent that it names, where that is of a type that clients do not chain through. */
  stranger?: Line | undefined;
}

/** The system lines that end a turn or interrupt one, and so cannot start a conversation. */
const MID_CONVERSATION = new Set(['turn_duration', 'stop_hook_summary', 'api_error', 'away_summary']);

/** Each loop of parent links, as its members. */
function loopsOf(nodes: readonly Node[]): Node[][] {
  const loops: Node[][] = [];
  const walkOf = new Int32Array(nodes.length);
  for (const start of nodes) {
    // Every loop has a link that does not point back in the file.
    if (!start.parent || start.parent.index < start.index) continue;
    const walked: Node[] = [];
    let node: Node | undefined = start;
    for (; node && !walkOf[node.index]; node = node.line.isBoundary ? undefined : node.parent) {
      walkOf[node.index] = start.index + 1;
      walked.push(node);
    }
    if (node && walkOf[node.index] === start.index + 1) loops.push(walked.slice(walked.indexOf(node)));
  }
  return loops;
}

/** The link of a loop that the file bears out least. */
function falseLinkOf(session: Session, loop: Node[]): Node {
  // A kept tail is linked by the client, and not by its lines.
  const written = loop.filter((node) => node.parent?.line.uuid === node.line.parent);
  const ahead = written.filter((node) => (node.parent?.index ?? 0) >= node.index);
  const forward = ahead.length ? ahead : loop;
  const leap = (node: Node) => (node.parent?.line.time ?? 0) - node.line.time || 0;
  if (forward.length === 1) return forward[0] as Node;
  const scales = new Scales(session, []);
  const weights = new Map(forward.map((node) => [node, scales.weightOfLink(node)]));
  return forward.sort((a, b) => leap(b) - leap(a) || (weights.get(a) ?? 0) - (weights.get(b) ?? 0))[0] as Node;
}

/** Whether a second root is what a rewind to the first prompt, a compaction or a fresh start leaves. */
function mayBeStart(root: Node): boolean {
  const { line } = root;
  const first = firstMessageBelow(root);
  if (first?.line.isSummary) return true;
  const isMidway = pathTo(first ?? root, (node) => (node === root ? undefined : node.parent)).some((node) =>
    MID_CONVERSATION.has(node.line.subtype ?? ''),
  );
  if (line.parent !== null || line.isMarked || isMidway) return false;
  if (first) return first.line.isTyped;
  return subtree(root).every(
    ({ line: below }) => below.type !== 'attachment' || asObject(below.peek().attachment)?.hookEvent === 'SessionStart',
  );
}

/** The lines that have no parent or a false one. Compacted history and inline sidechains are looked at only if `isThorough`. */
function suspectsOf(session: Session, isThorough: boolean): Map<Node, Break['kind']> {
  const { nodes, compaction, path } = session;
  const floor = compaction && path[0] === compaction.boundary ? compaction.boundary.index : 0;
  const kept = new Set(compaction?.kept);
  const matters = (node: Node) => isThorough || node.isOnPath || (node.index >= floor && session.isMain(node.line));
  const suspects = new Map<Node, Break['kind']>();
  for (const node of nodes) {
    const { line } = node;
    const isLost = Boolean(line.parent) && (isThorough ? !session.byUuid.has(line.parent ?? '') : !node.parent);
    if ((node.parent && !isLost) || !matters(node) || (kept.has(node) && !isThorough)) continue;
    if (line.isBoundary ? !(isLost && isThorough) : !isThorough && isProgress(node) && subtree(node).every(isProgress))
      continue;
    suspects.set(node, isLost ? 'lost' : 'unlinked');
  }
  for (const loop of loopsOf(nodes))
    if (loop.some(matters) || loop.some(leadsPast(floor))) suspects.set(falseLinkOf(session, loop), 'loop');
  return suspects;
}

const leadsPast = (floor: number) => (node: Node) => node.children.some((child) => child.index >= floor);

/** The line where the conversation begins: the top of its earliest message. */
function beginningOf(session: Session, suspects: ReadonlyMap<Node, unknown>): Node | undefined {
  const isSaid = ({ line }: Node) => line.isMessage && session.isMain(line);
  const first = session.nodes.find(isSaid);
  const topOf = (node: Node | undefined) =>
    pathTo(node, (below) => (suspects.has(below) ? undefined : below.parent))[0];
  const top = topOf(first);
  // Lines can be out of order, but a clock can be wrong too: time decides only against a top that names a parent.
  if (!first || !top || top.line.parent === null) return top;
  return topOf(session.nodes.reduce((a, b) => (isSaid(b) && byTime(b, a) < 0 ? b : a), first));
}

/** Every break in the chain, with the parent that the evidence gives it. `chosen` settles the first open one after it. */
export function breaksOf(
  session: Session,
  isThorough: boolean,
  chosen?: Node,
): { breaks: Break[]; parentOf: Scales['parentOf'] } {
  const suspects = suspectsOf(session, isThorough);
  const beginning = suspects.size ? beginningOf(session, suspects) : undefined;
  for (const [node, kind] of suspects) {
    // Before the first message only a hook's line can stand, and a subagent's file may hang from its session's.
    const isRoot =
      !beginning ||
      (node === beginning ? !hasLooseStart(session, node) : node.index < beginning.index && !firstMessageBelow(node));
    if (
      kind === 'unlinked'
        ? isRoot || !session.isMain(node.line)
        : kind === 'lost' && node === beginning && session.isSubagent
    )
      suspects.delete(node);
  }
  if (!suspects.size) return { breaks: [], parentOf: (node) => node.parent };

  const scales = new Scales(session, suspects.keys());
  const strangers = new Map(
    session.lines.flatMap((line) => (line.uuid && !line.isLink ? [[line.uuid, line] as const] : [])),
  );
  const breaks: Break[] = [];
  let answer = chosen;
  for (const [node, kind] of [...suspects].sort(([a], [b]) => a.index - b.index)) {
    const stranger = strangers.get(node.line.parent ?? '');
    const beyond = session.byUuid.get(stranger?.parent ?? '');
    let link = scales.weigh(node);
    if (answer && link.isOpen && answer.index < node.index && kind !== 'unlinked') {
      link = { parent: answer, evidence: ['your choice'], isOpen: false };
      answer = undefined;
    }
    if (beyond && beyond.index < node.index)
      link = { parent: beyond, evidence: ["that record's parent"], isOpen: false };
    else if (link.parent && mustBeRoot(node, link.parent, beginning))
      link = { parent: undefined, evidence: [], isOpen: false };
    if (kind === 'unlinked' && !(link.parent && isUnlinked(node, link, scales))) continue;
    scales.plan(node, link.parent);
    breaks.push({ ...link, node, kind: stranger ? 'unknown-type' : kind, stranger });
  }
  return { breaks, parentOf: scales.parentOf };
}

/** Attachments that open the file, and that nothing hangs from, belong above the first prompt. */
const hasLooseStart = ({ nodes }: Session, beginning: Node) =>
  nodes
    .slice(0, beginning.index)
    .some(
      (node) => node.line.type === 'attachment' && node.line.isSidechain === beginning.line.isSidechain && isTip(node),
    );

/** The beginning has no message above it, and with its boundary lost a summary has none either. */
function mustBeRoot(node: Node, parent: Node, beginning: Node | undefined): boolean {
  if (node.line.isBoundary) return true;
  if (node !== beginning && !firstMessageBelow(node)?.line.isSummary) return false;
  const above = pathTo(parent, (other) => (other.line.isMessage ? undefined : other.parent));
  return (
    above.some(({ line }) => line.isMessage) ||
    (node === beginning && parent.index > node.index && byTime(parent, node) > 0)
  );
}

/** Further than this above a line, its conversation has long begun, with or without a reply. */
const LONGEST_OPENING = 200;

/** Whether the lines down to this one have no reply, and open with something other than a prompt. */
function hadNoStart(last: Node, scales: Scales): boolean {
  let top: Node | undefined;
  for (let [node, steps]: [Node | undefined, number] = [last, 0]; node; node = scales.parentOf(node)) {
    if (node.line.isRealReply || node.line.isBoundary || ++steps > LONGEST_OPENING) return false;
    if (!isProgress(node)) top = node;
  }
  return top?.line.isTyped === false;
}

/** A second root is left alone where it may be a start, unless the file shows that the conversation ran through it. */
function isUnlinked(root: Node, { parent, isBound }: Link, scales: Scales): boolean {
  if (!parent) return false;
  // The true beginning, out of its place: its children stand before it, and it is older than the line it would follow.
  const isNamedEarlier = root.children.some(({ index }) => index < root.index);
  if (root.line.parent === null && byTime(parent, root) > 0 && isNamedEarlier) return false;
  const isAfterNothing = !pathTo(parent, (other) => (other.line.isMessage ? undefined : other.parent))[0]?.line
    .isMessage;
  if (isAfterNothing)
    return isTip(parent) && (parent.line.isBoundary || root.line.peek().sessionId === parent.line.peek().sessionId);
  // Nobody compacts a conversation only to start again.
  const followsSummary =
    pathTo(parent, (other) =>
      other.line.isSummary || (other.line.isRealReply && !scales.session.compaction?.kept.includes(other))
        ? undefined
        : other.parent,
    )[0]?.line.isSummary === true;
  // A rewind keeps what stood before the first prompt, so it makes a root only where nothing did.
  if (hadNoStart(parent, scales) && root.line.isTyped && root.line.peek().sessionId === parent.line.peek().sessionId)
    return true;
  return !mayBeStart(root) || followsSummary || isBound || scales.wasSentUpTo(root, parent, undefined);
}
