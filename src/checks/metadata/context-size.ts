import { lowestLimit } from '../../session/api-error/api-error.ts';
import { sumTokens } from '../../session/resume/sent.ts';
import type { Session } from '../../session/resume/session.ts';
import { number } from '../../session/text/words.ts';
import { type Check, error, note } from '../check.ts';
import { staleUsageOf } from './stale-usage.ts';

const SMALLEST_WINDOW = 200_000;

/** The estimate errs high, so a count from the API wins, as long as it is recent and plausible. */
function isKnownToFit({ sent, tokens }: Session): boolean {
  const at = sent.findLastIndex((line) => line.usage);
  const counted = (sent[at]?.usage ?? 0) + sumTokens(sent.slice(at + 1));
  return counted <= SMALLEST_WINDOW && counted > tokens / 2;
}

export const contextSize: Check = {
  id: 'context-size',
  phase: 'metadata',
  summary: "The conversation fits in the model's context window.",
  cause:
    "The session outgrew the window, and the client's own compaction fails for the same reason. It is an error where the file ends on such an API error, from any vendor. A high estimate alone is a note, since the model's window is unknown.",
  repair:
    '`fix` leaves it. `cdce trim` appends a digest and the latest turns, and deletes nothing; a limit that the error states sets its budget. A model with a 1M window may also be able to compact it.',
  clients: 'All versions.',
  subjects: ['context'],
  *find(session, { recorded }) {
    const { tokens } = session;
    // With no limit stated, the refusal may be the client's own, for a stale figure.
    const limit = lowestLimit(recorded, 'tokens');
    const refused = recorded.at(-1);
    if (session.isSubagent || (refused && !limit && staleUsageOf(session))) return;
    const estimate = `about ${number(tokens)} tokens are sent`;
    const fault = limit ? `a refusal to take more than ${number(limit)} tokens` : '"Prompt is too long"';
    if (refused) yield { ...error(refused.line, `the session ends on ${fault}; ${estimate}`), next: 'trim TARGET' };
    else if (tokens > SMALLEST_WINDOW && !isKnownToFit(session))
      yield { ...note(session.leaf?.line, `${estimate}, which may not fit a 200k window`), next: 'trim TARGET' };
  },
};
