import { lowestLimit, standingErrors } from '../../session/api-error/api-error.ts';
import { DEFAULT_MAX_TOKENS } from '../../session/limits.ts';
import type { Session } from '../../session/resume/session.ts';
import { SMALLEST_BUDGET } from './trim.ts';

/** Of a stated window, for the reply where the error does not say how much, and for the system prompt and tools. */
const REPLY_TOKENS = 32_000;
const OVERHEAD_TOKENS = 20_000;
/** More than a token takes in a request, so that the rest of it fits too. */
const BYTES_A_TOKEN = 5;

/** What `trim` aims for unless it is told: what fits the window that a recorded error states, else the smallest of Claude's. */
export function defaultBudget(session: Session): number {
  const aboutWindow = standingErrors(session, 'context');
  const bytes = lowestLimit(standingErrors(session, 'request-size'), 'bytes');
  const window = lowestLimit(aboutWindow, 'tokens');
  let budget = DEFAULT_MAX_TOKENS;
  if (window) {
    const room = window - (aboutWindow.at(-1)?.limits.replyTokens ?? Math.min(REPLY_TOKENS, window / 4));
    budget = room - Math.min(OVERHEAD_TOKENS, room / 2);
  }
  if (bytes) budget = Math.min(budget, bytes / BYTES_A_TOKEN);
  // A refusal from the API outweighs an estimate that says the session fits.
  if (aboutWindow.length && session.tokens <= budget) budget = session.tokens / 2;
  return Math.max(Math.floor(budget), SMALLEST_BUDGET);
}
