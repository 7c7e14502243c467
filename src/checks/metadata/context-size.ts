import { lowestLimit } from '../../session/api-error/api-error.ts';
import { SMALL_WINDOW, windowOf } from '../../session/context/models.ts';
import { tokensOf } from '../../session/context/size.ts';
import type { Session } from '../../session/resume/session.ts';
import { number } from '../../session/text/words.ts';
import { type Check, error, note } from '../check.ts';
import { staleUsageOf } from './stale-usage.ts';

/** A session with a smaller estimate from its text fits any window, whatever its own counts say. */
const SURELY_SMALL = SMALL_WINDOW / 3;

/** The API's last count wins over the estimate, as long as it is recent and plausible. */
function isKnownToFit(session: Session, tokens: number, window: number): boolean {
  const { sent } = session;
  const at = sent.findLastIndex((line) => line.usage);
  const counted = (sent[at]?.usage ?? 0) + tokensOf(session, sent.slice(at + 1));
  return counted <= window && counted > tokens / 2;
}

export const contextSize: Check = {
  id: 'context-size',
  phase: 'metadata',
  summary: "The conversation fits in the model's context window.",
  cause:
    "The session outgrew the window, and the client's own compaction fails for the same reason. It is an error where the file ends on such an API error, from any vendor. An estimate above the window is a note. The window is 1M for a model known to have that, or once the API has counted more than 200k.",
  repair:
    '`fix` leaves it. `cdce trim` shortens the tool traffic first, keeps the dialogue, and deletes nothing; a limit that the error states sets its budget. A model with a 1M window may also be able to compact it.',
  clients: 'All versions.',
  subjects: ['context'],
  *find(session, { recorded }) {
    // With no limit stated, the refusal may be the client's own, for a stale figure.
    const limit = lowestLimit(recorded, 'tokens');
    const refused = recorded.at(-1);
    if (session.isSubagent || (refused && !limit && staleUsageOf(session))) return;
    if (!refused && session.tokens < SURELY_SMALL) return;
    const [tokens, window] = [tokensOf(session, session.sent), windowOf(session).most];
    const estimate = `about ${number(tokens)} tokens are sent`;
    const fault = limit ? `a refusal to take more than ${number(limit)} tokens` : '"Prompt is too long"';
    if (refused) yield { ...error(refused.line, `the session ends on ${fault}; ${estimate}`), next: 'trim TARGET' };
    else if (tokens > window && !isKnownToFit(session, tokens, window))
      yield {
        ...note(session.leaf?.line, `${estimate}, which may not fit a window of ${number(window)}`),
        next: 'trim TARGET',
      };
  },
};
