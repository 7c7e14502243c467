import { lowestLimit, standingErrors } from '../../session/api-error/api-error.ts';
import { SMALL_WINDOW, windowOf } from '../../session/context/models.ts';
import { tokensOf, untrimmedTokensOf } from '../../session/context/size.ts';
import { DEFAULT_MAX_TOKENS } from '../../session/limits.ts';
import { Refusal } from '../../session/refusal.ts';
import type { Session } from '../../session/resume/session.ts';
import { number } from '../../session/text/words.ts';

const SMALLEST_BUDGET = 1000;
/** A trim fills this much of its budget, since the estimate can be a quarter too low. */
export const FILLED_SHARE = 0.75;
/** Of a stated window, for the reply where the error does not say how much, and for the system prompt and tools. */
const REPLY_TOKENS = 32_000;
const OVERHEAD_TOKENS = 20_000;
/** More than a token takes in a request, so that the rest of it fits too. */
const BYTES_A_TOKEN = 5;
const UNITS: Readonly<Record<string, number>> = { '': 1, k: 1e3, m: 1e6 };

/** Tokens, or a share of the conversation as it would be untrimmed. Neither where the session is to decide. */
export interface Budget {
  tokens?: number;
  share?: number;
}

/** Reads `60000`, `60k` or `25%`. */
export function parseBudget(given: number | string | undefined): Budget {
  if (given === undefined) return {};
  const [, digits, unit = ''] =
    /^\s*(\d[\d.e+]*|Infinity)\s*([km%]?)\s*$/i.exec(String(given).replace(/[,_](?=\d{3})/g, '')) ?? [];
  const amount = Number(digits) * (UNITS[unit.toLowerCase()] ?? 1);
  if (unit === '%' && amount > 0 && amount <= 100) return { share: amount / 100 };
  if (unit !== '%' && amount >= SMALLEST_BUDGET) return { tokens: Math.floor(amount) };
  throw new Refusal(
    `--max-tokens must be a number of at least ${number(SMALLEST_BUDGET)}, such as 60000 or 60k, or a share such as 25%`,
  );
}

const roomIn = (window: number, replyTokens = Math.min(REPLY_TOKENS, window / 4)) =>
  window - replyTokens - Math.min(OVERHEAD_TOKENS, (window - replyTokens) / 2);

/** What fits the window that a recorded error states, else the model's. */
function defaultBudget(session: Session): number {
  const aboutWindow = standingErrors(session, 'context');
  const bytes = lowestLimit(standingErrors(session, 'request-size'), 'bytes');
  const stated = lowestLimit(aboutWindow, 'tokens');
  const { least } = windowOf(session);
  let budget = least < SMALL_WINDOW ? roomIn(least) : (least / SMALL_WINDOW) * DEFAULT_MAX_TOKENS;
  if (stated) budget = roomIn(stated, aboutWindow.at(-1)?.limits.replyTokens);
  if (bytes) budget = Math.min(budget, bytes / BYTES_A_TOKEN);
  // A refusal from the API outweighs an estimate that says the session fits.
  const tokens = tokensOf(session, session.sent);
  return aboutWindow.length && tokens <= budget ? tokens / 2 : budget;
}

export function tokensFor({ tokens, share }: Budget, session: Session): number {
  const budget = tokens ?? (share ? share * untrimmedTokensOf(session) : defaultBudget(session));
  return Math.max(Math.floor(budget), SMALLEST_BUDGET);
}
