import type { ApiError } from '../session/api-error/api-error.ts';
import { namesMedia } from '../session/api-error/media.ts';
import { ADVICE } from './advice.ts';
import type { Topic } from './check.ts';
import { CHECKS } from './registry.ts';

export const TOPICS: readonly Topic[] = [...CHECKS, ...ADVICE];

function isAbout({ subjects, media }: Topic, error: ApiError): boolean {
  if (!error.subject || !subjects?.includes(error.subject)) return false;
  return !media || namesMedia(error, media);
}

/** What an error points to, likeliest first. */
export function topicsOf(error: ApiError): Topic[] {
  const { text, subject, status } = error;
  const bySubject = TOPICS.filter((topic) => isAbout(topic, error)).sort(
    (a, b) => Number(b.subjects?.[0] === subject) - Number(a.subjects?.[0] === subject),
  );
  const byText = TOPICS.filter(({ errors }) => errors?.test(text));
  const others = TOPICS.filter(({ mayCause }) =>
    mayCause instanceof RegExp ? mayCause.test(text) : subject && mayCause === subject,
  );
  // With a status, the words are the API's and not the client's.
  return [...new Set([...(status ? bySubject : []), ...byText, ...bySubject, ...others])];
}
