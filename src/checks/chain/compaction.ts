import type { Draft } from '../../engine/draft.ts';
import type { Problem } from '../../engine/step.ts';
import { asArray, asString } from '../../session/json.ts';
import { keptFields, setKept } from '../../session/record/references.ts';
import { type Compaction, summaryOf } from '../../session/resume/compaction.ts';
import { Session } from '../../session/resume/session.ts';
import { latestTip, type Node, pathTo, subtree } from '../../session/resume/tree.ts';
import { type Check, error, warning } from '../check.ts';
import { breaksOf } from './breaks.ts';
import { Scales } from './evidence/weigh.ts';

const TAIL_FAULTS = {
  'lost-line': 'the kept tail names a line that is not in the file, so the client drops all of it',
  'lost-anchor': 'the kept tail follows a line that is not in the file, so the client drops it',
  'cut-segment': 'the chain is cut inside the kept tail, so client 2.1.114 drops all of it',
  'no-segment': 'the kept tail is named only in a form that client 2.1.114 does not read',
};

/** The line that the conversation had reached when it was compacted. */
function endBefore(session: Session, boundary: Node): Node | undefined {
  const named = session.byUuid.get(asString(boundary.line.peek().logicalParentUuid) ?? '');
  const parent = named && named.index < boundary.index ? named : new Scales(session, [boundary]).weigh(boundary).parent;
  return parent && parent.index < boundary.index ? parent : undefined;
}

/** The tail from its last line back, by its written links. Each that is cut is linked again on the way. */
function walkTail(draft: Draft, boundary: Node, tail: Node, isHead: (node: Node) => boolean): Node[] {
  // Without the boundary, the lines are linked as they were written.
  const written = new Session(draft.session.lines.filter((line) => line !== boundary.line));
  const { parentOf } = breaksOf(written, true);
  const path = pathTo(written.nodeOf(tail.line), parentOf).filter(({ line }) => !line.isBoundary);
  const walked = path.flatMap(({ line }) => draft.session.nodeOf(line) ?? []);
  const kept = walked.slice(Math.max(0, walked.findLastIndex(isHead)));
  for (const [at, { line }] of kept.entries()) {
    const parentUuid = kept[at - 1]?.line.uuid;
    if (parentUuid && line.parent !== parentUuid) draft.set(line, { parentUuid });
  }
  return kept;
}

function renameTail(draft: Draft, { boundary, anchor }: Compaction, summary: Node) {
  const { session } = draft;
  const { segment, list } = keptFields(boundary.line.peek());
  const find = (id: unknown) => session.byUuid.get(asString(id) ?? '');
  const listed = asArray(list?.uuids).flatMap((id) => find(id) ?? []);
  const head = find(segment?.headUuid) ?? listed[0];
  const tail = find(segment?.tailUuid) ?? listed.at(-1) ?? (head && endBefore(session, boundary));
  // With the head lost, the tail starts at the line that named it, or else at its own turn's prompt.
  const first = head ?? session.nodes.find(({ line }) => line.parent && line.parent === segment?.headUuid);
  const walked = tail ? walkTail(draft, boundary, tail, (node) => (first ? node === first : node.line.isPrompt)) : [];
  const inTail = first && !walked.includes(first) ? walked.filter((node) => node.index > first.index) : walked;
  // A walk that passes the head has gone through a replay, which the head has to take the place of.
  const [start] = inTail;
  if (head && start && start !== head && !walked.includes(head)) draft.set(start.line, { parentUuid: head.line.uuid });
  // The list also holds parallel results, which no walk reaches.
  const kept = [...new Set([...(head ? [head] : []), ...inTail, ...listed])].sort(
    (a, b) => Number(a === tail) - Number(b === tail) || Number(b === head) - Number(a === head) || a.index - b.index,
  );
  const ids = kept.map(({ line }) => line.uuid ?? '');
  draft.update(boundary.line, (next) => setKept(next, (anchor ?? summary).line.uuid ?? '', ids));
}

/** The boundary becomes an ordinary line of the chain, where the conversation had reached. */
const voiding = (session: Session, boundary: Node, message: string): Problem =>
  error(boundary.line, message, {
    action: 'make the boundary a plain system line',
    apply: (draft) =>
      draft.set(boundary.line, {
        subtype: 'informational',
        parentUuid: endBefore(session, boundary)?.line.uuid ?? null,
      }),
  });

function summaryBelow(boundary: Node): Node | undefined {
  const below = subtree(boundary);
  // A summary further down may be that of a later boundary, which has been voided.
  const isOwn = ({ line, parent }: Node) =>
    line.isSummary && !(parent !== boundary && parent?.line.peek().compactMetadata);
  return below.find(isOwn) ?? summaryOf(pathTo(latestTip(below)));
}

/** A client that crashes while it compacts tries again, so the last boundaries can all lack their summaries. */
function unfinished(session: Session): Problem[] {
  const first = session.nodes.findIndex(({ line }) => line.isMessage);
  const boundaries = session.nodes.slice(first).filter(({ line }) => line.isBoundary && session.isMain(line));
  return (first < 0 ? [] : boundaries.slice(boundaries.findLastIndex(summaryBelow) + 1)).map((boundary) =>
    voiding(session, boundary, 'the compaction never finished: it has no summary to stand for the history'),
  );
}

/** The conversation has gone on from before the compaction, into lines that the client drops. */
const isBypassed = ({ leaf, path }: Session, boundary: Node) =>
  !boundary.isOnPath && (!leaf || path.some((node) => node.isPruned));

export const compaction: Check = {
  id: 'compaction',
  phase: 'chain',
  summary: 'The last compaction is sound: it has its summary and metadata, and its kept tail can be found.',
  cause:
    'A crash during a compaction leaves a boundary with no summary, and the client then sends nothing of the history. A boundary also names the recent lines that are sent after its summary. If one of them is lost, the client silently drops them all. A boundary that the live chain goes around makes the client drop what lies before it, in a file over 5 MiB or where it keeps a tail.',
  repair:
    'Names the lines that are left, relinks them, and adds missing metadata. A compaction that never finished, or that was rewound, is void: its boundary becomes a plain system line, and the history is sent. History that a summary stands for is never reconnected.',
  clients:
    '2.1.114 reads only `preservedSegment`; 2.1.358 prefers `preservedMessages`. Missing metadata is reported to break every later compaction.',
  errors: /cumulativeDroppedTokens|compactMetadata|preservedSegment/i,
  mayCause: /prompt is too long/i,
  *find(session) {
    const { compaction: last, path } = session;
    if (!last) return;
    const { boundary, faults } = last;
    const summary = (boundary.isOnPath && summaryOf(path)) || summaryBelow(boundary);
    const [fault] = faults;
    const voids = summary ? [] : unfinished(session);
    if (voids.length) yield* voids;
    else if (summary && fault && fault !== 'no-metadata') {
      yield error(boundary.line, TAIL_FAULTS[fault], {
        action: 'name the lines that are there',
        apply: (draft) => renameTail(draft, last, summary),
      });
    } else if (isBypassed(session, boundary))
      yield voiding(
        session,
        boundary,
        'the conversation went on from before this compaction, yet the client drops what lies before it',
      );
    else if (fault === 'no-metadata') {
      yield warning(
        boundary.line,
        'the boundary has no compactMetadata, which is reported to break the next compaction',
        {
          action: 'add it',
          apply: (draft) => draft.set(boundary.line, { compactMetadata: { trigger: 'manual', preTokens: 0 } }),
        },
      );
    }
  },
};
