import { kindOf } from '../../session/context/kinds.ts';
import { scaleOf, tokensOf } from '../../session/context/size.ts';
import type { Session } from '../../session/resume/session.ts';

/** A line about a run of calls, with its path, for each prompt. */
const FOLD_TOKENS = 100;
const NOTE_TOKENS = 150;

/** The least budget that keeps all the dialogue, and what a trim to it frees. It plans no trim, so it is cheap. */
export function dialogueBudget(session: Session): { maxTokens: number; frees: number } {
  let least = NOTE_TOKENS;
  for (const line of session.sent) {
    if (line.isTyped) least += FOLD_TOKENS;
    for (const block of line.apiError ? [] : line.blocks)
      if (/^(prompts|replies)$/.test(kindOf(block))) least += block.tokens;
  }
  const tokens = tokensOf(session, session.sent);
  // A quarter leaves room for the latest turns and for stubs.
  const maxTokens = Math.ceil(Math.max(tokens / 4, (least * scaleOf(session).factor) / 0.8) / 1000) * 1000;
  return { maxTokens, frees: Math.max(0, tokens - maxTokens) };
}
