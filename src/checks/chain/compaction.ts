import type { Draft } from '../../engine/draft.ts';
import { asArray, asString } from '../../session/json.ts';
import { keptFields, setKept } from '../../session/record/references.ts';
import type { Compaction } from '../../session/resume/compaction.ts';
import type { Session } from '../../session/resume/session.ts';
import type { Node } from '../../session/resume/tree.ts';
import { type Check, error, warning } from '../check.ts';

const TAIL_FAULTS = {
  'lost-line': 'the kept tail names a line that is not in the file, so the client drops all of it',
  'lost-anchor': 'the kept tail follows a line that is not in the file, so the client drops it',
  'cut-segment': 'the chain is cut inside the kept tail, so client 2.1.114 drops all of it',
  'no-segment': 'the kept tail is named only in a form that client 2.1.114 does not read',
};

/** The tail from its last line back, mending each cut link on the way. */
function walkTail(draft: Draft, tail: Node, isHead: (node: Node) => boolean): Node[] {
  const { nodes, byUuid } = draft.session;
  const walked = [tail];
  for (let node = tail; !isHead(node); ) {
    let parent = byUuid.get(node.line.parent ?? '');
    if (!parent || parent.index >= node.index) {
      parent = nodes.slice(0, node.index).findLast(({ line }) => draft.session.isMain(line));
      if (parent) draft.set(node.line, { parentUuid: parent.line.uuid });
    }
    if (!parent || parent.line.isBoundary) break;
    walked.push(parent);
    node = parent;
  }
  return walked.reverse();
}

function mendTail(draft: Draft, { boundary, anchor }: Compaction) {
  const { nodes, byUuid } = draft.session;
  const record = boundary.line.peek();
  const { segment, list } = keptFields(record);
  const find = (id: unknown) => byUuid.get(asString(id) ?? '');
  const listed = asArray(list?.uuids).flatMap((id) => find(id) ?? []);
  const head = find(segment?.headUuid) ?? listed[0];
  const lastBefore = () => find(record.logicalParentUuid) ?? nodes[boundary.index - 1];
  const tail = find(segment?.tailUuid) ?? listed.at(-1) ?? (head && lastBefore());
  // With the head lost, the tail starts at the line that named it, or else at its own turn's prompt.
  const named = nodes.find(({ line }) => line.parent && line.parent === segment?.headUuid);
  const first = head ?? named;
  const walked = tail ? walkTail(draft, tail, (node) => (first ? node.index <= first.index : node.line.isPrompt)) : [];
  const inTail = walked.filter((node) => node.index >= (first?.index ?? 0));
  // The list also holds parallel results, which no walk reaches.
  const kept = [...new Set([...inTail, ...listed])].sort(
    (a, b) => Number(a === tail) - Number(b === tail) || a.index - b.index,
  );
  const summary = anchor ?? nodes.slice(boundary.index).find(({ line }) => line.isSummary) ?? boundary;
  draft.update(boundary.line, (next) =>
    setKept(
      next,
      summary.line.uuid ?? '',
      kept.map(({ line }) => line.uuid ?? ''),
    ),
  );
  draft.mayChangeBranch = true;
}

/** The live chain runs past a compaction that was rewound, into lines that the client has dropped. */
const isBypassed = ({ path: [root], leaf }: Session) =>
  root ? !root.line.isBoundary && root.parent?.isPruned : leaf?.isPruned;

export const compaction: Check = {
  id: 'compaction',
  phase: 'chain',
  summary: 'The last compaction has its metadata, and its kept tail can be found.',
  cause:
    'A boundary names the recent lines that are sent after its summary. If one of them is lost, the client silently drops them all. A boundary that the live chain goes around makes the client drop what lies before it, in a file over 5 MiB or where it keeps a tail.',
  repair:
    'Names the lines that are left, relinks them, and adds missing metadata. A boundary that was rewound becomes a plain system line. Compacted history is never reconnected.',
  clients:
    '2.1.114 reads only `preservedSegment`; 2.1.358 prefers `preservedMessages`. Missing metadata is reported to break every later compaction.',
  errors: /cumulativeDroppedTokens|compactMetadata|preservedSegment/i,
  mayCause: /prompt is too long/i,
  *find(session) {
    const { compaction: last } = session;
    if (!last) return;
    const { line } = last.boundary;
    if (isBypassed(session)) {
      yield error(
        line,
        'the conversation went on from before this compaction, yet the client drops what lies before it',
        {
          action: 'make the boundary a plain system line',
          apply(draft) {
            draft.set(line, { subtype: 'informational' });
            // A leaf pointer that the boundary had voided counts again.
            draft.mayChangeBranch = true;
          },
        },
      );
      return;
    }
    const [fault] = last.faults;
    if (fault === 'no-metadata') {
      yield warning(line, 'the boundary has no compactMetadata, which is reported to break the next compaction', {
        action: 'add it',
        apply: (draft) => draft.set(line, { compactMetadata: { trigger: 'manual', preTokens: 0 } }),
      });
    } else if (fault)
      yield error(line, TAIL_FAULTS[fault], {
        action: 'name the lines that are there',
        apply: (draft) => mendTail(draft, last),
      });
  },
};
