import { runningTokens, setUsage } from '../../engine/usage.ts';
import { CLIENT } from '../../session/limits.ts';
import type { Line } from '../../session/record/line.ts';
import type { Session } from '../../session/resume/session.ts';
import { number } from '../../session/text/words.ts';
import { BOTH_CLIENTS, type Check, error } from '../check.ts';
import { TOO_LONG } from './context-size.ts';

/** Far more than the content can explain, even with a great many tools loaded. */
const isInflated = (usage: number, tokens: number) =>
  usage >= CLIENT.autoCompactTokens && usage > tokens * 1.5 + 100_000;

/** The line whose usage the client goes by. It ignores the usage of a kept tail. */
function lastMetered({ sent, compaction }: Session): Line | undefined {
  const line = sent.findLast(({ usage, isSynthetic }) => usage && !isSynthetic);
  return compaction?.kept.some((node) => node.line === line) ? undefined : line;
}

export const staleUsage: Check = {
  id: 'stale-usage',
  phase: 'metadata',
  summary: 'The recorded token usage fits what is sent.',
  cause:
    'The client judges how full the context is by the last reply\'s `usage`, and not by the content. After another tool has pruned a session, it compacts at once or refuses with "Prompt is too long".',
  repair: 'Sets the usage to an estimate of what is really sent.',
  clients: BOTH_CLIENTS,
  mayCause: TOO_LONG,
  *find(session) {
    const last = lastMetered(session);
    if (!last || !isInflated(last.usage, session.tokens)) return;
    yield error(
      last,
      `usage says ${number(last.usage)} tokens, but about ${number(session.tokens)} are sent; the client would compact or refuse`,
      {
        action: 'correct the usage',
        apply(draft) {
          for (const [line, tokens] of runningTokens(session))
            if (isInflated(line.usage, tokens)) setUsage(draft, line, tokens);
          // The refusal came from the stale figure, and left in place it would still call for a trim.
          for (const line of session.pendingErrors) if (TOO_LONG.test(line.apiError ?? '')) draft.remove(line);
        },
      },
    );
  },
};
