import { asString } from '../session/json.ts';
import type { Line } from '../session/record/line.ts';
import type { Session } from '../session/resume/session.ts';
import { byTime, type Node, pathTo, subtree } from '../session/resume/tree.ts';
import { isChoice, isMarker } from './marker.ts';

/** Lines that leave the live conversation at one point. */
export interface Side {
  top: Node;
  /** The top and all below it that is not sent. */
  nodes: Node[];
  /** The live node that it leaves; none where it has a root of its own. */
  fork: Node | undefined;
  /** Where the live side of the fork starts on the session's path. */
  liveFrom: number;
  /** The user left it. Otherwise its messages are hidden. */
  isRewound: boolean;
}

/** The first line that shows who or what began a stretch of conversation. */
const opens = ({ line }: Node) => line.isTyped || (line.isMessage && !line.isMeta && line.apiError === undefined);

/** What lies ahead from each place on the path, so that a fork is judged in constant time. */
class Outlook {
  readonly opener: (Node | undefined)[] = [];
  /** The latest prompt or real reply. */
  readonly latestSaid: (Node | undefined)[] = [];
  readonly latest: (Node | undefined)[] = [];

  constructor(path: readonly Node[]) {
    const later = (a: Node | undefined, b: Node) => (a && byTime(a, b) > 0 ? a : b);
    let [opener, said, latest]: (Node | undefined)[] = [];
    for (const node of path.toReversed()) {
      // A notice that was waiting goes in ahead of the user's prompt.
      const isNotice = node.line.isPrompt && !node.line.isSummary && opener?.line.isTyped;
      if (opens(node) && (node.line.isTyped || !isNotice)) opener = node;
      if (node.line.isTyped || node.line.isRealReply) said = later(said, node);
      latest = later(latest, node);
      this.opener.push(opener);
      this.latestSaid.push(said);
      this.latest.push(latest);
    }
    for (const list of [this.opener, this.latestSaid, this.latest]) list.reverse();
  }
}

/** Where a root belongs in the conversation, if it is a compaction or once was. */
function logicalParentOf({ byUuid, compaction }: Session, root: Node): Node | undefined {
  if (root.line.type !== 'system') return undefined;
  const head = root === compaction?.boundary ? compaction.kept[0] : undefined;
  return byUuid.get((head ? head.line.parent : asString(root.line.peek().logicalParentUuid)) ?? '');
}

/** The unsent lines of the main conversation, grouped by where they leave the live one. */
function* stretchesOf(session: Session): Generator<Pick<Side, 'top' | 'nodes' | 'fork'>> {
  const isOff = (node: Node) => !node.isSent && session.isMain(node.line);
  const forks: (Node | undefined)[] = [];
  const below = (top: Node) => subtree(top, (node) => isOff(node) && !node.line.isBoundary);
  for (const top of session.nodes) {
    if (!isOff(top) || (top.parent && isOff(top.parent) && !top.line.isBoundary)) continue;
    let fork = top.line.isBoundary || !top.parent ? logicalParentOf(session, top) : top.parent;
    if (fork && isOff(fork)) fork = forks[fork.index];
    // A parallel result is sent from beside the path.
    if (fork && !fork.isOnPath) fork = pathTo(fork, (node) => (node.isOnPath ? undefined : node.parent))[0];
    const nodes = below(top);
    for (const node of nodes) forks[node.index] = fork;
    yield { top, nodes, fork };
  }
}

const sessionIdOf = (node: Node | undefined) => node?.line.peek().sessionId;

/** A root that names a lost parent, or belongs to another session, was not left by a rewind to the first prompt. */
function isEarlierStart({ path: [root] }: Session, top: Node): boolean {
  const isRoot = (node: Node | undefined) => node && (node.line.isBoundary || !node.line.parent);
  return Boolean(isRoot(top) && isRoot(root)) && !root?.line.isBoundary && sessionIdOf(top) === sessionIdOf(root);
}

/** A retry leaves behind the attempt that failed. It does not answer a prompt that the other side still waits on. */
function isRetried(nodes: readonly Node[], opener: Node): boolean {
  const isAnswered = (node: Node) => subtree(node).some(({ line }) => line.isReply);
  const lastPrompt = nodes.findLast(({ line }) => line.isTyped);
  const last = nodes.findLast(opens);
  return (
    opener.line.isRealReply &&
    nodes.find(opens)?.line.isReply === true &&
    !nodes.some(({ line }) => line.messageId === opener.line.messageId) &&
    (!lastPrompt || (isAnswered(lastPrompt) && last?.line.isReply === true))
  );
}

/** The sides that hold a message for which `needsFate` is true. */
export function sidesOf(session: Session, needsFate: (line: Line) => boolean): Side[] {
  if (!session.nodes.some((node) => !node.isSent && needsFate(node.line))) return [];
  const { path, pointer } = session;
  const outlook = new Outlook(path);
  const places = new Map(path.map((node, at) => [node, at]));
  const choice = path.findLast(({ line }) => isChoice(line))?.index ?? -1;
  const marker = path.findLast(({ line }) => isMarker(line))?.index ?? -1;
  const isPinned = pointer?.peek().explicit === true && pointer.references[0] === session.leaf?.line.uuid;

  function wasLeft({ top, nodes, fork, liveFrom }: Omit<Side, 'isRewound'>): boolean {
    if (isPinned || nodes.every(({ index }) => index < choice)) return true;
    const opener = outlook.opener[liveFrom];
    if (!opener || !(fork || isEarlierStart(session, top))) return false;
    const first = nodes.find(opens) ?? top;
    // No rewind goes back to between a boundary and its summary.
    if (first.line.isSummary && fork?.line.isBoundary) return false;
    // A status record that was written late takes the chain from a finished turn, and a prompt then follows it.
    const isUsurped = !first.line.isTyped && !first.line.isSummary && path[liveFrom]?.line.isMessage === false;
    if (opener.line.isTyped ? isUsurped : !isRetried(nodes, opener)) return false;
    // The side that was begun later is the one that the user turned to, unless they then went on with the other.
    const isAfter = (node: Node | undefined) => node !== undefined && byTime(node, first) > 0;
    if (isAfter(outlook.latestSaid[liveFrom]) || marker > first.index) return true;
    return isAfter(outlook.latest[liveFrom]) && !nodes.some(({ line }) => line.isRealReply);
  }

  return [...stretchesOf(session)]
    .filter(({ nodes }) => nodes.some(({ line }) => needsFate(line)))
    .map((stretch) => {
      const side = { ...stretch, liveFrom: stretch.fork ? (places.get(stretch.fork) ?? -1) + 1 : 0 };
      return { ...side, isRewound: wasLeft(side) };
    });
}
