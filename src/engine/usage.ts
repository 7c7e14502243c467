import { densityOf } from '../session/context/models.ts';
import { asArray, asObject, isObject, type JsonObject } from '../session/json.ts';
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

/** The conversation up to and including a sent line, estimated from its text alone: here the recorded counts are in doubt. */
export function tokensThrough({ sent }: Session, line: Line): number {
  const end = sent.findLastIndex((other) => other.original === line.original) + 1;
  return Math.round(sumTokens(sent.slice(0, end)) * densityOf(line.model));
}

const figure = (usage: JsonObject, key: string) => (typeof usage[key] === 'number' ? usage[key] : 0);
const totalOf = (usage: JsonObject) =>
  [...INPUT_FIGURES, 'output_tokens'].reduce((sum, key) => sum + figure(usage, key), 0);

/** The sets of figures that a client may go by: 2.1.114 reads the totals, and 2.1.358 the reply's last iteration. */
function metersOf(record: JsonObject): JsonObject[] {
  const usage = asObject(messageOf(record).usage);
  const last = asArray(usage?.iterations).findLast((iteration) => asObject(iteration)?.type === 'message');
  return [usage, last].filter(isObject);
}

/** The most that either client believes the context to hold after this reply. */
export const believedUsage = (line: Line) => Math.max(0, ...metersOf(line.peek()).map(totalOf));

/** Returns whether any figure changed. */
function lower(record: JsonObject, tokens: number): boolean {
  let isLowered = false;
  for (const usage of metersOf(record)) {
    for (const key of INPUT_FIGURES) {
      const cut = Math.min(figure(usage, key), totalOf(usage) - Math.max(tokens, 1));
      if (cut <= 0) continue;
      usage[key] = figure(usage, key) - cut;
      isLowered = true;
    }
  }
  return isLowered;
}

/** Brings the line's usage down to `tokens`, as far as its input figures allow; undefined where they allow nothing. */
export function loweringUsage(line: Line, tokens: number): Repair | undefined {
  if (!lower(line.read(), tokens)) return undefined;
  return {
    action: 'correct the usage of the last reply',
    apply: (draft) => draft.update(line, (record) => lower(record, tokens)),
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
