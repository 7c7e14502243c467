import { merged, type Span, underEscapes } from './escapes.ts';
import { mayHoldSecret, type Sighting, secretsIn } from './rules.ts';

const MASK = '[masked]';
const LONGEST_OPENING = 16;
/** A text is read this far beyond a cut, which shows all but the longest secrets for what they are. */
const LOOKAHEAD = 2000;

/** The part of a secret that says what it is, such as `sk-ant-api03-`. */
export const openingOf = ({ form, value, open }: Pick<Sighting, 'form' | 'value' | 'open'>) =>
  form === 'token' ? value.slice(0, open > LONGEST_OPENING ? 3 : open) : '';

export function replaceSpans<Found extends Span>(text: string, spans: readonly Found[], by: (span: Found) => string) {
  const parts = spans.map((span, at) => text.slice(spans[at - 1]?.end ?? 0, span.start) + by(span));
  return parts.join('') + text.slice(spans.at(-1)?.end ?? 0);
}

/** A text that is fit to print. Mask before cutting: the rules do not know a piece of a key. */
export function masked(text: string): string {
  if (!mayHoldSecret(text)) return text;
  return replaceSpans(text, merged(underEscapes(text, secretsIn, false)), (found) => openingOf(found) + MASK);
}

export const maskedStart = (text: string, length: number) => masked(text.slice(0, length + LOOKAHEAD)).slice(0, length);
export const maskedEnd = (text: string, length: number) => masked(text.slice(-length - LOOKAHEAD)).slice(-length);
