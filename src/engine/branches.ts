import type { Line } from '../session/record/line.ts';
import { countMessages, sentAlong } from '../session/resume/sent.ts';
import type { Session } from '../session/resume/session.ts';
import { byTime, latestTip, type Node, pathTo, subtree } from '../session/resume/tree.ts';
import { accountOf } from './account.ts';
import type { Draft } from './draft.ts';
import type { Side } from './sides.ts';

/** An end of the tree that a resume does not reach. */
export interface OtherBranch {
  side: Side;
  tip: Node;
  /** Its first message after the last fork on its way, where it differs from every other branch. */
  first: Node;
  /** Its messages that are not sent. */
  unsent: number;
}

function branchesIn(side: Side): OtherBranch[] {
  // A parallel result ends a line of the tree, but no conversation.
  const isOwn = ({ line }: Node) => line.isCounted && !line.hasResult && !line.isMeta;
  const inside = new Set(side.nodes);
  const leading = new Set<Node>();
  for (const node of side.nodes.toReversed())
    if (isOwn(node) || node.children.some((child) => leading.has(child))) leading.add(node);

  const branches: OtherBranch[] = [];
  const pending: { node: Node; first: Node | undefined; unsent: number }[] = [
    { node: side.top, first: undefined, unsent: 0 },
  ];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node } = next;
    const first = next.first ?? (isOwn(node) ? node : undefined);
    const unsent = next.unsent + Number(node.line.isCounted);
    const onward = node.children.filter((child) => leading.has(child) && child !== side.top);
    for (const child of onward) pending.push({ node: child, first: onward.length > 1 ? undefined : first, unsent });
    if (onward.length) continue;
    const rest = subtree(node, (other) => inside.has(other));
    const after = countMessages(rest.slice(1).map(({ line }) => line));
    branches.push({ side, tip: latestTip(rest) ?? node, first: first ?? node, unsent: unsent + after });
  }
  return branches;
}

/** The branches with conversation of their own, newest first. What a compaction replaced is not one. */
export const otherBranches = (session: Session): OtherBranch[] =>
  accountOf(session)
    .sides.flatMap(branchesIn)
    .sort((a, b) => b.tip.index - a.tip.index);

/** What some client sends today, and a resume along `path` would not. */
export function sentBesides(session: Session, path: readonly Node[]): Line[] {
  const along = new Set(sentAlong(path, session.nodes).map(({ line }) => line.uuid));
  return [...new Set(session.resumes.flatMap(({ lines }) => lines))].filter(({ uuid }) => !along.has(uuid));
}

/** Makes the branch that ends at `tip` the live one, and names what that leaves behind. */
export function switchTo(draft: Draft, tip: Node, reason: string, kind?: 'choice'): void {
  draft.release(sentBesides(draft.session, pathTo(tip)), reason);
  draft.resumeAt(tip.line, kind);
}

/** Lines that stay together when branches are merged. */
interface Turn {
  head: Node;
  end: Node;
  /** The latest line that has to come before or with its head, by which it is sorted. */
  due: Node;
}

/** The lines cut at each fork and each typed prompt. Parents come before their children. */
function turnsOf(members: readonly Node[]): Turn[] {
  const childCounts = new Map<Node | undefined, number>();
  for (const { parent } of members) childCounts.set(parent, (childCounts.get(parent) ?? 0) + 1);
  const turns = new Map<Node | undefined, Turn>();
  const found: Turn[] = [];
  for (const node of members) {
    const { parent } = node;
    let turn = turns.get(parent);
    if (!turn || childCounts.get(parent) !== 1 || (node.line.isTyped && !parent?.line.isMeta)) {
      turn = { head: node, end: node, due: turn && byTime(turn.due, node) > 0 ? turn.due : node };
      found.push(turn);
    }
    turn.end = node;
    turns.set(node, turn);
  }
  return found;
}

/** Every line on the way to any of the tips, parents first. */
function linesUpTo(tips: readonly Node[]): Set<Node> {
  const all = new Set<Node>();
  for (const tip of tips)
    for (const node of pathTo(tip, ({ parent }) => (parent && all.has(parent) ? undefined : parent))) all.add(node);
  return all;
}

/** Links the branches that end at `tips` into one, turn by turn in the order of time. */
export function joinBranches(draft: Draft, tips: readonly Node[]): void {
  const { session } = draft;
  const all = [...linesUpTo(tips)];
  // A compaction can have no parent, so it comes first, with its summary and its kept tail.
  const [boundary] = all.filter(({ line }) => line.isBoundary).sort((a, b) => b.index - a.index);
  const floor = boundary?.index ?? -1;
  const own = pathTo(boundary && tips.find((tip) => pathTo(tip)[0] === boundary));
  const opening = new Set(own.slice(0, own.findLastIndex(({ index, line }) => index <= floor || line.isSummary) + 1));
  const account = accountOf(session);
  const isCompacted = (node: Node) => node.index < floor && (!boundary?.isOnPath || account.isCompacted(node));
  const rest = all.filter((node) => !opening.has(node));
  draft.release(
    rest.filter(isCompacted).map(({ line }) => line),
    'a compaction stands for them',
  );

  const joined = rest.filter((node) => !isCompacted(node));
  // Clients drop by position what stands before a boundary.
  if (joined.some(({ index }) => index < floor)) {
    const early = new Set(
      joined
        .filter(({ index }) => index < floor)
        .flatMap((node) => (node.parent ? [] : subtree(node)))
        .map(({ line }) => line),
    );
    draft.order = session.lines
      .filter((line) => !early.has(line))
      .concat(session.lines.filter((line) => early.has(line)));
  }
  let end = [...opening].at(-1);
  for (const turn of turnsOf(joined).sort((a, b) => byTime(a.due, b.due))) {
    if (end && turn.head.parent !== end) draft.set(turn.head.line, { parentUuid: end.line.uuid });
    end = turn.end;
  }
  if (end) draft.resumeAt(end.line);
}
