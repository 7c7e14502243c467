import { believedUsage, lastMetered, loweringUsage, tokensThrough } from '../../engine/usage.ts';
import { standingErrors } from '../../session/api-error/api-error.ts';
import { densityOf } from '../../session/context/models.ts';
import { tokensOf } from '../../session/context/size.ts';
import { CLIENT } from '../../session/limits.ts';
import type { Session } from '../../session/resume/session.ts';
import { number } from '../../session/text/words.ts';
import { BOTH_CLIENTS, type Check, error } from '../check.ts';
import { answering } from '../unexplained.ts';

/** Far more than the content can explain, even with a great many tools loaded. */
const isInflated = (usage: number, tokens: number) => usage > tokens * 2 + 100_000;

/** The line whose usage makes the client think that the context is full, with its correction. */
export function staleUsageOf(session: Session) {
  const line = lastMetered(session);
  const usage = line ? believedUsage(line) : 0;
  if (!line || usage < CLIENT.autoCompactTokens) return undefined;
  const repair =
    isInflated(usage, session.tokens * densityOf(line.model)) && loweringUsage(line, tokensThrough(session, line));
  return repair ? { line, usage, repair } : undefined;
}

export const staleUsage: Check = {
  id: 'stale-usage',
  phase: 'metadata',
  summary: 'The recorded token usage fits what is sent.',
  cause:
    'The client judges how full the context is by the last reply\'s `usage`, and not by the content. After another tool has pruned a session, it compacts at once or refuses with "Prompt is too long".',
  repair: "Lowers that reply's input figures to an estimate of what is really sent. Every other figure stays.",
  clients: BOTH_CLIENTS,
  mayCause: 'context',
  *find(session) {
    const stale = staleUsageOf(session);
    if (!stale) return;
    // The client's own refusal states no limit. It came from the stale figure, and would still call for a trim.
    const refusals = standingErrors(session, 'context').filter(({ limits }) => !limits.tokens);
    yield error(
      stale.line,
      `usage says ${number(stale.usage)} tokens, but about ${number(tokensOf(session, session.sent))} are sent; the client would compact or refuse`,
      answering(refusals, stale.repair),
    );
  },
};
