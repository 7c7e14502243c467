import type { Line } from '../../session/record/line.ts';
import { isBriefing } from '../../session/record/origin.ts';
import { BLOCK_TOKENS, textTokens } from '../../session/record/tokens.ts';
import { sumTokens } from '../../session/resume/sent.ts';
import { FILLED_SHARE } from './budget.ts';
import { digestOf, forewordOf } from './digest.ts';
import { clip, keptTail } from './kept-tail.ts';
import { Ladder } from './ladder.ts';
import { saidTokens } from './pieces.ts';
import type { Shelf } from './shelf.ts';
import { linesOf } from './shortened.ts';

const DIGEST_SHARE = 0.15;
const MOST_DIGEST_TOKENS = 12_000;
/** Of the room after a digest, for the tool traffic of the latest turns. */
const LATEST_TRAFFIC_SHARE = 0.25;
/** The most that one of an import's briefings may take of the budget. */
const BRIEFING_SHARE = 0.3;

export interface FitOptions {
  /** In the unit of a line's own estimate. */
  budget: number;
  shelf: Shelf;
  keepsThinking: boolean;
  made: readonly string[] | undefined;
}

/** What a resume is to send. */
export interface Fitted {
  summary: string;
  lines: Line[];
  /** The oldest dialogue is not among the lines. */
  isDigested: boolean;
}

/** The latest whole turns, as far back as it takes for their dialogue to pass `room`. */
function latestTurns(lines: readonly Line[], room: number): readonly Line[] {
  let used = 0;
  const start = lines.findLastIndex((line) => {
    used += saidTokens(line);
    return used > room && line.isTyped;
  });
  return lines.slice(Math.max(0, start));
}

function withAllDialogue(lines: readonly Line[], { budget, shelf, keepsThinking }: FitOptions): Fitted | undefined {
  const summary = forewordOf(shelf.transcriptPath);
  const used = textTokens(summary) + BLOCK_TOKENS;
  if (lines.reduce((sum, line) => sum + saidTokens(line), used) > budget) return undefined;
  const ladder = new Ladder(lines, shelf, keepsThinking);
  ladder.climbTo(budget * FILLED_SHARE - used);
  // The room that is held back for error does not come before the dialogue.
  return ladder.tokens + used < budget ? { summary, lines: linesOf(ladder.pieces), isDigested: false } : undefined;
}

function withDigest(history: readonly Line[], { budget, shelf, keepsThinking, made }: FitOptions): Fitted {
  const maxTokens = Math.min(budget * DIGEST_SHARE, MOST_DIGEST_TOKENS);
  const summary = digestOf({ history, made, transcriptPath: shelf.transcriptPath, maxTokens });
  const room = Math.floor(budget * FILLED_SHARE) - textTokens(summary);
  const ladder = new Ladder(latestTurns(history, room), shelf, keepsThinking);
  ladder.foldAllBut(room * LATEST_TRAFFIC_SHARE);
  return { summary, lines: keptTail(linesOf(ladder.pieces), room), isDigested: true };
}

/** Brings a conversation within a budget, at the least cost to what was said. */
export function fitToBudget(lines: readonly Line[], options: FitOptions): Fitted {
  // An import's project and its list of files hold for the whole conversation, however much of that gives way.
  const briefings = lines.filter(isBriefing);
  const kept = briefings.flatMap((line) => clip([line], Math.floor(options.budget * BRIEFING_SHARE)));
  const rest = lines.filter((line) => !briefings.includes(line));
  const within = { ...options, budget: options.budget - sumTokens(kept) };
  const fitted = withAllDialogue(rest, within) ?? withDigest(rest, within);
  return { ...fitted, lines: [...kept, ...fitted.lines] };
}
