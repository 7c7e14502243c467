import { asObject } from '../session/json.ts';
import type { Line } from '../session/record/line.ts';
import { messageOf } from '../session/record/record.ts';
import { sumTokens } from '../session/resume/sent.ts';
import type { Session } from '../session/resume/session.ts';
import type { Repair, Step } from './step.ts';

/** The most that the system prompt and tool definitions are taken to add to a request. */
const OVERHEAD_TOKENS = 30_000;
/** Less than this is not worth rewriting a line for. */
const NOTICEABLE_TOKENS = 1000;
/** The figures that add up to what was sent, cheapest first: people work out their costs from these files. */
const INPUT_FIGURES = ['cache_read_input_tokens', 'input_tokens', 'cache_creation_input_tokens'];

/** The one line whose usage the client goes by. It ignores the usage of a kept tail. */
export function lastMetered({ sent, compaction }: Session): Line | undefined {
  const line = sent.findLast(({ usage, isSynthetic }) => usage && !isSynthetic);
  return compaction?.kept.some((node) => node.line === line) ? undefined : line;
}

/** The estimate of the conversation up to and including a sent line. */
export const tokensThrough = ({ sent }: Session, line: Line) =>
  sumTokens(sent.slice(0, sent.findLastIndex((other) => other.original === line.original) + 1));

/** Brings the line's usage down to `tokens`, as far as its input figures allow; undefined where they allow nothing. */
export function loweringUsage(line: Line, tokens: number): Repair | undefined {
  const usage = asObject(messageOf(line.peek()).usage) ?? {};
  const lowered: Record<string, number> = {};
  let excess = line.usage - Math.max(tokens, 1);
  for (const key of INPUT_FIGURES) {
    const figure = usage[key];
    if (typeof figure !== 'number' || figure <= 0 || excess <= 0) continue;
    lowered[key] = Math.max(0, figure - excess);
    excess -= figure;
  }
  if (!Object.keys(lowered).length) return undefined;
  return {
    action: 'correct the usage of the last reply',
    apply: (draft) => draft.update(line, (record) => Object.assign(asObject(messageOf(record).usage) ?? {}, lowered)),
  };
}

/** The client believes recorded usage over content, so a session that shrank would still count as full. */
export const shrunkUsage = (before: Session): Step => ({
  id: 'stale-usage',
  *find(session) {
    const line = lastMetered(session);
    // Usage that differs from the original was corrected by a repair.
    if (!line || line.usage !== line.original.usage) return;
    const tokens = tokensThrough(session, line);
    const freed = tokensThrough(before, line) - tokens;
    if (freed < NOTICEABLE_TOKENS) return;
    const repair = loweringUsage(line, Math.min(Math.max(line.usage - freed, tokens), tokens + OVERHEAD_TOKENS));
    if (repair)
      yield { severity: 'error', line, message: 'recorded usage still counts the content that was removed', repair };
  },
});
