import { ADVICE } from './advice.ts';
import type { Topic } from './check.ts';
import { CHECKS } from './registry.ts';

export const TOPICS: readonly Topic[] = [...CHECKS, ...ADVICE];
const LONGEST_ERROR = 2000;

/** Pasted errors come wrapped, escaped as JSON, and with or without their backticks. A list of valid types names no fault. */
export const normalizeError = (text: string) =>
  text
    .slice(0, LONGEST_ERROR)
    .replace(/[`\\]/g, '')
    .replace(/\s+/g, ' ')
    .replace(/(expected tags):.*/, '$1')
    .trim();

/** What an error points to, likeliest first. */
export function topicsOf(errorText: string): Topic[] {
  const text = normalizeError(errorText);
  return [
    ...new Set([
      ...TOPICS.filter((topic) => topic.errors?.test(text)),
      ...TOPICS.filter((topic) => topic.mayCause?.test(text)),
    ]),
  ];
}
