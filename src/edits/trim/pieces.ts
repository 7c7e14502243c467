import type { ContextKind } from '../../api.ts';
import { kindOf } from '../../session/context/kinds.ts';
import type { JsonObject } from '../../session/json.ts';
import type { Block } from '../../session/record/block.ts';
import type { Line } from '../../session/record/line.ts';

/** What the ladder keeps, shortens or leaves out: a block, or a line of the client's that has none. */
export interface Piece {
  line: Line;
  block: Block | undefined;
  kind: ContextKind;
  /** Its place in the conversation, and the number of prompts before it. */
  place: number;
  turn: number;
  /** What it costs as it stands now. */
  tokens: number;
  /** The block that is sent in its place, or null where nothing is. */
  standIn?: JsonObject | null;
  /** For a call or a result. */
  call?: Call;
  /** Every call before it has had its result, so the conversation can be parted here. */
  isSeam: boolean;
}

export interface Call {
  request: Piece;
  results: Piece[];
}

export const isSaid = ({ kind }: { kind: ContextKind }) => kind === 'prompts' || kind === 'replies';
export const costOf = (pieces: readonly Piece[]) => pieces.reduce((sum, piece) => sum + piece.tokens, 0);

/** What the prompts and replies of a line cost. */
export const saidTokens = (line: Line) =>
  line.isSpoken || line.type === 'attachment'
    ? line.blocks.reduce((sum, block) => sum + (isSaid({ kind: kindOf(block) }) ? block.tokens : 0), 0)
    : 0;

/** Sent lines as pieces, with each result tied to its call. */
export function piecesOf(lines: readonly Line[]): Piece[] {
  const pieces: Piece[] = [];
  const byId = new Map<string, Call>();
  const open = new Set<Call>();
  /** Calls that an import made text of have no ids, and a result follows its own. */
  let flattened: Call | undefined;
  let [turn, replyId]: [number, string | undefined] = [0, undefined];
  for (const line of lines) {
    if (line.apiError !== undefined || !(line.blocks.length || line.tokens)) continue;
    if (line.isTyped) turn++;
    if (line.isReply && line.messageId !== replyId) {
      // A server's call may be answered in the next reply. Any other is past answering.
      for (const call of open) if (call.request.block?.type === 'tool_use') open.delete(call);
      replyId = line.messageId;
    }
    for (const block of line.blocks.length ? line.blocks : [undefined]) {
      const kind = block ? kindOf(block) : 'notes';
      const { tokens } = block ?? line;
      const piece: Piece = { line, block, kind, place: pieces.length, turn, tokens, isSeam: !open.size };
      pieces.push(piece);
      if (kind === 'toolCalls') {
        piece.call = { request: piece, results: [] };
        if (!block?.id) flattened = piece.call;
        else {
          byId.set(block.id, piece.call);
          open.add(piece.call);
        }
      } else if (kind === 'toolOutput') {
        const call = block?.id ? byId.get(block.id) : flattened;
        if (!call) continue;
        Object.assign(piece, { call, isSeam: false });
        call.results.push(piece);
        open.delete(call);
      } else if (isSaid(piece)) flattened = undefined;
    }
  }
  return pieces;
}

/** The calls among the pieces, in groups. A new one starts at the first seam after a piece that `parts` them. */
export function groupCalls(pieces: readonly Piece[], parts: (piece: Piece, group: Call[]) => boolean): Call[][] {
  const groups: Call[][] = [];
  let group: Call[] = [];
  let isParted = false;
  for (const piece of pieces) {
    isParted ||= group.length > 0 && parts(piece, group);
    if (piece.call?.request !== piece) continue;
    if (isParted && piece.isSeam) [group, isParted] = [[], false];
    if (group.push(piece.call) === 1) groups.push(group);
  }
  return groups;
}
