import { asObject, asString, valuesIn } from '../json.ts';
import { maskedValue } from '../secrets/mask.ts';
import { count, preview, size } from '../text/words.ts';
import type { CallPart, MediaPart, NotePart, ResultPart } from './parts.ts';

/** The inputs that say most about a call, best first. */
const TELLING_KEYS = ['command', 'pattern', 'file_path', 'notebook_path', 'url', 'query', 'description', 'path'];
const GIST_LENGTH = 100;

export function gistOf({ input }: Pick<CallPart, 'input'>): string {
  const fields = asObject(input) ?? { input };
  const firstText = (values: unknown[]) => values.map(asString).find(Boolean);
  const telling = firstText(TELLING_KEYS.map((key) => fields[key]));
  return preview(telling ?? firstText(Object.values(maskedValue(fields))) ?? '', GIST_LENGTH);
}

function outcomeOf(result: ResultPart | undefined): string {
  if (!result) return 'no result';
  if (result.isError) return 'failed';
  const text = result.text.trim();
  const amounts = [text && count(text.split('\n').length, 'line'), ...result.media.map(mediaLabel)];
  return amounts.filter(Boolean).join(', ') || 'no output';
}

export const mediaLabel = ({ type, data }: MediaPart) =>
  `${type.startsWith('image/') ? 'image' : 'document'}, ${size(Math.floor(data.length * 0.75))}`;

export type Foldable = CallPart | ResultPart | NotePart;

/** A part in one line: what it is, what it is about, and how it ended. */
export function folded(part: Foldable): { name: string; gist: string; outcome: string; isError: boolean } {
  if (part.kind === 'note')
    return { name: part.label, gist: preview(part.text, GIST_LENGTH), outcome: '', isError: part.label === 'Error' };
  const result = part.kind === 'call' ? part.result : part;
  const head =
    part.kind === 'call'
      ? {
          name: preview(part.name),
          gist: gistOf(part) || preview(valuesIn(maskedValue(part.input)).join(' '), GIST_LENGTH),
        }
      : { name: 'Result', gist: '' };
  return { ...head, outcome: outcomeOf(result), isError: result?.isError ?? false };
}
