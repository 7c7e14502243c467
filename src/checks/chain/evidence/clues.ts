import { isCall } from '../../../session/record/api-blocks.ts';
import type { Node } from '../../../session/resume/tree.ts';
import type { Fit } from './usage.ts';

/** What is known of a line that needs a parent. */
export interface Orphan {
  node: Node;
  /** The first message at or below it. */
  first: Node | undefined;
  /** The lines that its own fields name. */
  source: Node | undefined;
  logical: Node | undefined;
  pointed: Node | undefined;
  /** The line with the call that `first` answers. */
  call: Node | undefined;
  /** The line before `first` in the same reply. */
  sameReply: Node | undefined;
  promptId: unknown;
  /** The parent found for an earlier prompt that names the same lost line. */
  siblingParent: Node | undefined;
  /** For a command of client 1.0, the caveat that they all hang from. */
  caveat: Node | undefined;
  /** For a prompt, the end of the turn whose `messageCount` its own turn's goes on from. */
  counted: Node | undefined;
  /** The last compaction before it. */
  boundary: Node | undefined;
  /** The reply that was stamped last before it. */
  lastReply: Node | undefined;
  previous: Node | undefined;
  latest: Node | undefined;
}

/** What is known of a line that could be that parent. */
export interface Candidate {
  node: Node;
  /** The last message, reply line and user line at or above it. */
  message: Node | undefined;
  reply: Node | undefined;
  promptId: unknown;
  /** Nothing hangs from it, as nothing would if its child had lost the link. */
  isLoose: boolean;
  fit: Fit;
}

interface Clue {
  /** As the report names it. A clue with none speaks only against a candidate. */
  name?: string;
  weight: number;
  /** It shows that the line had a parent, even where it could be a new start. */
  binds?: boolean;
  holds(orphan: Orphan, candidate: Candidate): unknown;
}

const isSameReply = (a: Node | undefined, b: Node | undefined) =>
  a !== undefined &&
  b !== undefined &&
  (a === b || (a.line.messageId !== undefined && a.line.messageId === b.line.messageId));

const isOpenCall = ({ message }: Candidate) => message?.line.blocks.some(isCall);

/** A prompt's attachments are stamped just before it. */
const ATTACHMENT_LEAD_MS = 500;

/** One wrong time is no proof, so the line below the orphan, or else the order of the file, has to agree. */
function isStampedAfter(candidate: Node, orphan: Node): boolean {
  const [child] = orphan.children;
  const time = candidate.line.time - (orphan.line.type === 'attachment' ? ATTACHMENT_LEAD_MS : 0);
  return time > orphan.line.time && (child ? time > child.line.time : candidate.index > orphan.index);
}

/** Rewinds and parallel results leave loose ends too, which later replies have passed by. */
const isRecent = ({ lastReply }: Orphan, { node, reply }: Candidate) =>
  !lastReply || isSameReply(lastReply, reply) || node.index > lastReply.index || node.line.time > lastReply.line.time;

/** A field that names a line outweighs how the conversation runs, and that outweighs where and when it was written. */
export const CLUES: readonly Clue[] = [
  { name: 'sourceToolAssistantUUID', weight: 40, holds: ({ source }, { node }) => source === node },
  { name: 'logicalParentUuid', weight: 40, holds: ({ logical }, { node }) => logical === node },
  { name: 'the tool id', weight: 20, holds: ({ call }, { reply }) => isSameReply(call, reply) },
  { name: 'message.id', weight: 20, holds: ({ sameReply }, { reply }) => sameReply && sameReply === reply },
  {
    name: 'a rewind from the same line',
    weight: 12,
    binds: true,
    holds: ({ siblingParent }, { node }) => siblingParent === node,
  },
  { name: "the command's caveat", weight: 12, binds: true, holds: ({ caveat }, { node }) => caveat === node },
  { name: 'messageCount', weight: 14, binds: true, holds: ({ counted }, { node }) => counted === node },
  {
    name: 'promptId',
    weight: 3,
    binds: true,
    holds: (orphan, { promptId }) => orphan.promptId && orphan.promptId === promptId,
  },
  { name: 'the leaf pointer', weight: 2, holds: ({ pointed }, { node }) => pointed === node },
  { name: 'usage', weight: 2, holds: (_, { fit }) => fit === 'exact' },
  { name: 'its loose end', weight: 4, holds: (orphan, candidate) => candidate.isLoose && isRecent(orphan, candidate) },
  { name: 'time', weight: 3, holds: ({ latest }, { node }) => latest === node },
  { name: 'file order', weight: 3, holds: ({ previous }, { node }) => previous === node },
  { weight: -5, holds: (orphan, { node }) => isStampedAfter(node, orphan.node) },
  {
    weight: -30,
    holds: ({ boundary }, { node }) => boundary && node.index < boundary.index && node.line.time < boundary.line.time,
  },
  // A prompt does not follow one that has its own answer, and only a summary follows a boundary.
  { weight: -3, holds: ({ first }, { node, isLoose }) => first?.line.isTyped && node.line.isTyped && !isLoose },
  { weight: -8, holds: ({ first }, { node, isLoose }) => node.line.isBoundary && !isLoose && !first?.line.isSummary },
  // A new reply answers the user or a tool, and a call is followed by its result.
  {
    weight: -8,
    holds: ({ first, sameReply }, { message }) => first?.line.isRealReply && !sameReply && message?.line.isRealReply,
  },
  {
    weight: -3,
    holds: ({ first, sameReply }, candidate) => first && !first.line.hasResult && !sameReply && isOpenCall(candidate),
  },
];
