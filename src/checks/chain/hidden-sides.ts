import { accountOf } from '../../engine/account.ts';
import { joinBranches, otherBranches, sentBesides, switchTo } from '../../engine/branches.ts';
import type { Side } from '../../engine/sides.ts';
import type { Problem, Repair } from '../../engine/step.ts';
import { summaryOf } from '../../session/resume/compaction.ts';
import { countMessages } from '../../session/resume/sent.ts';
import type { Session } from '../../session/resume/session.ts';
import { byTime, latestTip, type Node, pathTo } from '../../session/resume/tree.ts';
import { error } from '../check.ts';
import { firstMessageBelow, linkAction, Scales } from './evidence/weigh.ts';

export interface Hidden {
  side: Side;
  /** The end of its latest branch. */
  tip: Node;
  /** The first line of the live side, which took the chain. */
  head: Node | undefined;
}

/** The sides with messages that have no fate, or that `usage` shows to have been sent after all. */
export const hiddenSides = (session: Session) => session.derived(findHidden);

function findHidden(session: Session): Hidden[] {
  const { path } = session;
  const [root] = path;
  if (!root || (root.line.parent && !root.line.isBoundary)) return [];
  // What lies before a boundary with no summary is the business of the compaction check, and a lost parent that of parent-chain.
  const summary = summaryOf(path);
  const floor = (summary ? summary.isPruned : root.line.isBoundary) ? root.index : -1;
  const { sides } = accountOf(session);
  if (!sides.length) return [];
  const scales = new Scales(session, []);
  return sides.flatMap((side) => {
    const { top, fork, isRewound } = side;
    const [tip, head] = [latestTip(side.nodes), path[side.liveFrom]];
    if (!tip || top.index <= floor || (top.line.parent && !top.parent && !top.line.isBoundary)) return [];
    return !isRewound ||
      (head && fork && side.nodes.some(({ line }) => line.usage) && scales.wasSentUpTo(head, tip, fork))
      ? { side, tip, head }
      : [];
  });
}

/** The hidden side was the live one, until a line that was written late or again came to end the file. */
function switching(session: Session, { side: { top }, tip, head }: Hidden): Repair | undefined {
  const [hidden, live] = [top, head].map((node) => node && firstMessageBelow(node));
  const isRewind = top.parent && hidden?.line.isTyped && live?.line.isTyped && byTime(hidden, live) > 0;
  const isCompacted = top.line.isBoundary && session.path.every((node) => byTime(node, top) < 0);
  const left = sentBesides(session, pathTo(tip));
  if (!isRewind && !isCompacted && countMessages(left)) return undefined;
  return {
    action: `resume from line ${session.numberOf(tip.line)}`,
    apply: (draft) => switchTo(draft, tip, isCompacted ? 'a compaction stands for them' : 'you had rewound past them'),
  };
}

/** The one line whose link is false: a result that left its call, or the head of a live side that came after. */
function strayOf({ side: { nodes }, head }: Hidden): Node | undefined {
  const [first, second] = nodes.filter(({ line }) => line.isMessage && !line.isMeta);
  if (first?.line.hasResult && !second) return first;
  const isAfter =
    head && !head.line.isBoundary && nodes.every((node) => byTime(node, head) < 0 || !node.line.isMessage);
  return isAfter ? head : undefined;
}

function relinkings(session: Session, all: readonly Hidden[]): Map<Hidden, Repair> {
  const strays = new Map<Node | undefined, Hidden | undefined>();
  // One line cannot follow several sides.
  for (const [hidden, node] of all.map((each) => [each, strayOf(each)] as const))
    strays.set(node, strays.has(node) ? undefined : hidden);
  const scales = new Scales(
    session,
    [...strays.keys()].flatMap((node) => node ?? []),
  );
  const repairs = new Map<Hidden, Repair>();
  for (const [node, hidden] of strays) {
    if (!node || !hidden) continue;
    const link = scales.weigh(node);
    const { parent } = link;
    const isRight =
      parent && (node === hidden.head ? hidden.side.nodes.includes(parent) : parent.isSent && parent !== node.parent);
    scales.plan(node, isRight ? parent : node.parent);
    if (isRight)
      repairs.set(hidden, {
        action: linkAction(session, link),
        apply(draft) {
          draft.set(node.line, { parentUuid: parent.line.uuid });
          const { top } = hidden.side;
          const history = top.line.isBoundary ? sentBesides(session, pathTo(parent)) : [];
          draft.release(
            history.filter(({ number }) => number < top.line.number),
            'a compaction stands for them',
          );
        },
      });
  }
  return repairs;
}

/** The problems to repair now: ending on a hidden side, else putting false links right, else joining the sides. */
export function recoveries(session: Session, all: readonly Hidden[], describe: (hidden: Hidden) => string): Problem[] {
  const { leaf } = session;
  const [latest] = all.toSorted((a, b) => byTime(b.tip, a.tip));
  if (!leaf || !latest) return [];
  const problem = (hidden: Hidden, repair: Repair): Problem => ({
    ...error((hidden.head ?? hidden.side.top).line, describe(hidden), repair),
    forgets: countMessages(hidden.side.nodes.map(({ line }) => line)),
  });

  // Each kind of repair changes what the others would do, so those wait for the next round.
  const relinked = relinkings(session, all);
  const switched = relinked.has(latest) ? undefined : switching(session, latest);
  if (switched) return [problem(latest, switched)];
  if (relinked.size) return [...relinked].map(([hidden, repair]) => problem(hidden, repair));

  // A side can hold a rewind of its own, so only its newest branch is joined.
  const newest = new Map(
    otherBranches(session)
      .map(({ side, tip }) => [side, tip] as const)
      .reverse(),
  );
  const tips = all.map(({ side, tip }) => newest.get(side) ?? tip);
  const action = 'send both sides, in the order of time';
  return all.map((hidden, at) =>
    problem(hidden, { action, apply: (draft) => at === 0 && joinBranches(draft, [leaf, ...tips]) }),
  );
}
