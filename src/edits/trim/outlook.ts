import { scaleOf, tokensOf } from '../../session/context/size.ts';
import type { Session } from '../../session/resume/session.ts';
import { FILLED_SHARE } from './budget.ts';
import { saidTokens } from './pieces.ts';

/** A line about a run of calls, with its path, for each prompt. */
const FOLD_TOKENS = 100;
const NOTE_TOKENS = 150;

/** A budget that keeps all the dialogue, and about what a trim to it frees; undefined if that is little. It plans no trim, so it is cheap. */
export function dialogueBudget(session: Session): { tokens: number; maxTokens: number } | undefined {
  const least = session.sent.reduce(
    (sum, line) => sum + saidTokens(line) + (line.isTyped ? FOLD_TOKENS : 0),
    NOTE_TOKENS,
  );
  const tokens = tokensOf(session, session.sent);
  // A quarter leaves room for the latest turns and for stubs.
  const maxTokens = Math.ceil(Math.max(tokens / 4, (least * scaleOf(session).factor) / FILLED_SHARE) / 1000) * 1000;
  return maxTokens < tokens ? { tokens: Math.round(tokens - maxTokens * FILLED_SHARE), maxTokens } : undefined;
}
