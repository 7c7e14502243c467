import type { TrimResult } from '../api.ts';
import { number } from '../session/text/words.ts';
import type { Namer } from './commands.ts';
import { comparisonRows, contextRows } from './context.ts';
import { advice } from './findings.ts';

/** What fills the context, before and after; or, where the session fits, what a smaller budget would gain. */
export function trimRows(result: TrimResult, name: Namer): string[] {
  const { context, couldFree, changes, maxTokens } = result;
  if (changes.length) return comparisonRows(context.before, context.after);
  const offer = couldFree
    ? advice(
        `A trim could free about ${number(couldFree.tokens)} tokens and keep every prompt and reply`,
        `cdce trim ${name(result)} --max-tokens ${couldFree.maxTokens / 1000}k`,
      )
    : 'A trim could free little without leaving out prompts and replies. A smaller --max-tokens puts a digest in place of the oldest.';
  return [...contextRows({ ...context.before, largest: [] }), '', `The budget is ${number(maxTokens)} tokens.`, offer];
}
