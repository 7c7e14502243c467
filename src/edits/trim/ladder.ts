import type { JsonObject } from '../../session/json.ts';
import { isThinking } from '../../session/record/api-blocks.ts';
import { Block } from '../../session/record/block.ts';
import type { Line } from '../../session/record/line.ts';
import { type Call, costOf, groupCalls, isSaid, type Piece, piecesOf } from './pieces.ts';
import type { Shelf } from './shelf.ts';
import { isShortened } from './shortened.ts';
import { resultsOf, Stubs } from './stubs.ts';
import { supersededIn } from './superseded.ts';

/** A smaller piece gains too little from a stub, which costs about 100. */
const WORTH_A_STUB = 150;
/** A run's file stays short enough to read, and a long run folds by degrees. */
const LONGEST_RUN = 20;
const LATEST_TURNS = 2;

/** Some pieces, and what is sent for the last of them. Nothing is sent for the others. */
type Move = [pieces: readonly Piece[], standIn: JsonObject | null | undefined];

const piecesIn = (calls: readonly Call[]) =>
  calls.flatMap(({ request, results }) => [request, ...results]).sort((a, b) => a.place - b.place);

const isLarge = ({ standIn, tokens, line }: Piece) =>
  standIn === undefined && tokens >= WORTH_A_STUB && !isShortened(line);

const isReminder = ({ line, block }: Piece) => !block && line.type === 'attachment' && line.subtype !== 'file';

/** Shortens a conversation rung by rung, and never a prompt or a reply. */
export class Ladder {
  readonly pieces: readonly Piece[];
  /** What all of it costs as it stands now. */
  tokens: number;
  readonly #stubs: Stubs;

  /** Signed thinking goes at once, since a signature covers all that came before. Other vendors want theirs back. */
  constructor(lines: readonly Line[], shelf: Shelf, keepsThinking: boolean) {
    this.pieces = piecesOf(lines);
    this.tokens = costOf(this.pieces);
    this.#stubs = new Stubs(shelf);
    for (const piece of keepsThinking ? [] : this.pieces)
      if (piece.block && isThinking(piece.block)) this.#make([[piece], null]);
  }

  /** Climbs until the conversation costs at most `target`, or only the dialogue is left. */
  climbTo(target: number): void {
    const room = target - costOf(this.pieces.filter(isSaid));
    // The last turn may take most of what the dialogue leaves; with more than that, they share half.
    const start = Math.min(this.#latestStart(room / 2, LATEST_TURNS), this.#lastTurnStart(room * 0.8));
    const [old, latest] = [this.pieces.slice(0, start), this.pieces.slice(start)];
    for (const moves of [this.#rungs(old), this.#rungs(latest), this.#lastRung()])
      for (const move of moves) {
        if (this.tokens <= target) return;
        this.#make(move);
      }
  }

  /** For the turns that follow a digest: the latest may keep `room` of tool traffic, and the others get a line each. */
  foldAllBut(room: number): void {
    const old = this.pieces.slice(0, this.#latestStart(room, LATEST_TURNS));
    for (const moves of [this.#foldTurns(old), this.#rungs(old)]) for (const move of moves) this.#make(move);
  }

  /** The earliest seam in the last `turns` turns after which all but the dialogue fits in `room`. */
  #latestStart(room: number, turns: number): number {
    const lastTurn = this.pieces.at(-1)?.turn ?? 0;
    let [start, used] = [this.pieces.length, 0];
    for (const piece of this.pieces.toReversed()) {
      used += isSaid(piece) ? 0 : piece.tokens;
      if (used > room || piece.turn <= lastTurn - turns) break;
      if (piece.isSeam) start = piece.place;
    }
    return start;
  }

  /** Where the last turn starts, if all of it fits in `room`; else the end. */
  #lastTurnStart(room: number): number {
    const start = this.#latestStart(room, 1);
    return this.pieces[start - 1]?.turn === this.pieces.at(-1)?.turn ? this.pieces.length : start;
  }

  /** A move that saves nothing is not made. */
  #make([pieces, standIn]: Move): void {
    const last = pieces.at(-1);
    if (!last || standIn === undefined) return;
    const tokens = standIn ? new Block(standIn, last.line, 0).tokens : 0;
    const saved = costOf(pieces) - tokens;
    if (saved <= 0 && standIn) return;
    for (const piece of pieces) Object.assign(piece, { standIn: null, tokens: 0 });
    Object.assign(last, { standIn, tokens });
    this.tokens -= saved;
  }

  *#rungs(span: readonly Piece[]): Generator<Move> {
    const stubs = this.#stubs;
    const weight = (piece: Piece) => piece.tokens * (this.pieces.length - piece.place);
    const oldestAndLargest = (test: (piece: Piece) => boolean) =>
      span.filter(test).sort((a, b) => weight(b) - weight(a));

    for (const piece of span.filter(({ kind, standIn }) => kind === 'thinking' && standIn === undefined))
      yield [[piece], piece.block?.type === 'text' ? null : stubs.forPiece(piece)];
    const within = new Set(span);
    for (const piece of supersededIn(this.pieces))
      if (within.has(piece) && isLarge(piece)) yield [[piece], stubs.forPiece(piece, true)];

    const isBulk = (piece: Piece) => isLarge(piece) && !isSaid(piece) && !(piece.kind === 'notes' && piece.block);
    for (const piece of oldestAndLargest((piece) => isBulk(piece) || isReminder(piece)))
      yield [[piece], isReminder(piece) ? null : stubs.forPiece(piece)];

    const runs = groupCalls(span, (piece, run) => isSaid(piece) || run.length >= LONGEST_RUN).filter((run) =>
      run.every(({ request }) => request.standIn !== null),
    );
    for (const run of runs) yield [piecesIn(run), stubs.listOf(run)];
    for (const run of runs) yield [piecesIn(run), stubs.tallyOf(run)];
    yield* this.#foldTurns(span);
    // These come late, since the text of a skill or a command is near to being a prompt.
    for (const piece of oldestAndLargest((piece) => isLarge(piece) && piece.kind === 'notes'))
      yield [[piece], stubs.forPiece(piece)];
  }

  /** A fold stands where its last result stood, so one that quotes the user may not pass a reply. */
  #callsByTurn(span: readonly Piece[]): Call[][] {
    const quoting = new Set(span.filter((piece) => this.#stubs.quote([piece])).map(({ turn }) => turn));
    return groupCalls(
      span,
      (piece, [first]) => piece.turn !== first?.request.turn || (isSaid(piece) && quoting.has(piece.turn)),
    );
  }

  *#foldTurns(span: readonly Piece[]): Generator<Move> {
    for (const calls of this.#callsByTurn(span)) yield [piecesIn(calls), this.#stubs.tallyOf(calls)];
  }

  /** Even the lines about calls give way to the dialogue. The transcript has them all. */
  *#lastRung(): Generator<Move> {
    for (const calls of this.#callsByTurn(this.pieces))
      if (!this.#stubs.quote(resultsOf(calls))) yield [piecesIn(calls), null];
    for (const piece of this.pieces) if (piece.kind === 'notes') yield [[piece], null];
  }
}
