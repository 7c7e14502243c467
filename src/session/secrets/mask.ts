import { mapStrings, tryParse } from '../json.ts';
import { merged, patchedText } from '../text/spans.ts';
import { underEscapes } from './escapes.ts';
import { mayHoldSecret, type Sighting, secretsIn } from './rules.ts';

const MASK = '[masked]';
const LONGEST_OPENING = 16;
/** A text is read this far beyond a cut, which shows all but the longest secrets for what they are. */
const LOOKAHEAD = 2000;

/** The part of a secret that says what it is, such as `sk-ant-api03-`. */
export const openingOf = ({ form, value, open }: Pick<Sighting, 'form' | 'value' | 'open'>) =>
  form === 'token' ? value.slice(0, open > LONGEST_OPENING ? 3 : open) : '';

function withMasks(text: string, isJson: boolean): string {
  if (!mayHoldSecret(text)) return text;
  const secrets = merged(underEscapes(text, secretsIn, isJson));
  return patchedText(
    text,
    secrets.map((found) => ({ ...found, text: openingOf(found) + MASK })),
  );
}

/** A text that is fit to print. Mask before cutting: the rules do not know a piece of a key. */
export const masked = (text: string) => withMasks(text, false);

/** Some secrets are known only by the key that they stand under, so mask a value before taking it apart. */
export function maskedValue<Value>(value: Value): Value {
  const json = JSON.stringify(value) ?? '';
  const hidden = withMasks(json, true);
  return hidden === json ? value : ((tryParse(hidden) as Value | undefined) ?? mapStrings(value, masked));
}

export const maskedStart = (text: string, length: number) => masked(text.slice(0, length + LOOKAHEAD)).slice(0, length);
export const maskedEnd = (text: string, length: number) => masked(text.slice(-length - LOOKAHEAD)).slice(-length);
