import { asObject } from '../session/json.ts';
import type { Line } from '../session/record/line.ts';
import { messageOf, usageOf } from '../session/record/record.ts';
import { sumTokens } from '../session/resume/sent.ts';
import type { Session } from '../session/resume/session.ts';
import { count } from '../session/text/words.ts';
import type { Draft } from './draft.ts';
import type { Step } from './step.ts';

/** The most that the system prompt and tool definitions are taken to add to a request. */
const OVERHEAD_TOKENS = 30_000;
/** Less than this is not worth rewriting a line for. */
const NOTICEABLE_TOKENS = 1000;

export function setUsage(draft: Draft, line: Line, inputTokens: number): void {
  draft.update(line, (record) => {
    const message = messageOf(record);
    const usage = asObject(message.usage);
    const output = Number(usage?.output_tokens) || 0;
    message.usage = { ...usageOf(inputTokens), output_tokens: Math.min(output, line.tokens) };
  });
}

/** Each sent line, with the estimate of the conversation up to and including it. */
export function runningTokens(session: Session): Map<Line, number> {
  let total = 0;
  const running = new Map<Line, number>();
  for (const line of session.sent) {
    total += sumTokens([line]);
    running.set(line, total);
  }
  return running;
}

/** The client believes recorded usage over content, so a session that shrank would still count as full. */
export const shrunkUsage = (before: Session): Step => ({
  id: 'stale-usage',
  *find(session) {
    if (before.tokens - session.tokens < NOTICEABLE_TOKENS) return;
    const was = new Map([...runningTokens(before)].map(([line, tokens]) => [line.original, tokens]));
    const corrections = [...runningTokens(session)].flatMap(([line, tokens]) => {
      const freed = (was.get(line.original) ?? 0) - tokens;
      // Usage that already differs from the original was corrected by a repair.
      if (!line.usage || line.usage !== line.original.usage || freed < NOTICEABLE_TOKENS) return [];
      const corrected = Math.min(Math.max(line.usage - freed, tokens), tokens + OVERHEAD_TOKENS);
      return corrected < line.usage ? { line, corrected } : [];
    });
    if (!corrections.length) return;
    yield {
      severity: 'error',
      line: corrections[0]?.line,
      message: 'recorded usage still counts the content that was removed',
      repair: {
        action: `correct usage on ${count(corrections.length, 'line')}`,
        apply: (draft) => corrections.map(({ line, corrected }) => setUsage(draft, line, corrected)),
      },
    };
  },
});
