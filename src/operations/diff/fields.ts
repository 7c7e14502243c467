import { isDeepStrictEqual } from 'node:util';
import { diffArrays } from 'diff';
import type { FieldChange } from '../../api.ts';
import { asObject, isObject, type JsonObject } from '../../session/json.ts';
import { isThinking, PERMITTED_KEYS } from '../../session/record/api-blocks.ts';
import { masked, maskedValue } from '../../session/secrets/mask.ts';
import { plainText, readableText } from '../../session/text/readable.ts';
import { preview } from '../../session/text/words.ts';
import { mediaLabel } from '../../session/transcript/folded.ts';

const CONTEXT = 40;
const MOST_SHOWN = 600;
const MOST_EDITS = 200;

const shortened = (text: string) =>
  (text.length > MOST_SHOWN
    ? `${text.slice(0, MOST_SHOWN / 2)} […] ${text.slice(-MOST_SHOWN / 2)}`
    : text
  ).toWellFormed();

const dataOf = (value: unknown) => asObject(asObject(value)?.source)?.data;

/** A block by its kind and its words, and anything else as JSON. */
function readable(value: unknown): string {
  if (typeof value === 'string') return shortened(masked(value));
  if (!isObject(value) || !PERMITTED_KEYS.has(String(value.type))) return shortened(masked(JSON.stringify(value)));
  const data = dataOf(value);
  if (typeof data === 'string') return mediaLabel({ kind: 'media', type: `${value.type}/`, data });
  const words = preview(
    isThinking(value) || 'content' in value
      ? plainText(value.thinking ?? value.content)
      : readableText(maskedValue(value)),
    MOST_SHOWN / 2,
  );
  return words ? `${value.type}: ${words}` : `${value.type} block`;
}

/** Two texts, without most of the start and the end that they share. */
function whereTheyDiffer(before: string, after: string) {
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  const [head, tail] = [start > 2 * CONTEXT ? start - CONTEXT : 0, end > 2 * CONTEXT ? end - CONTEXT : 0];
  const cut = (text: string) =>
    shortened(`${head ? '…' : ''}${text.slice(head, text.length - tail)}${tail ? '…' : ''}`);
  return { before: cut(before), after: cut(after) };
}

function* itemChanges(before: unknown[], after: unknown[], path: string): Generator<FieldChange> {
  const runs = diffArrays(before, after, { comparator: isDeepStrictEqual, maxEditLength: MOST_EDITS });
  if (!runs) return yield { path, before: readable(before), after: readable(after) };
  let [at, removed]: [number, unknown[]] = [0, []];
  for (const run of [...runs, { value: [], added: false, removed: false }]) {
    if (run.removed) {
      removed = run.value;
      continue;
    }
    const added = run.added ? [...run.value] : [];
    // An item that went and one of its kind that came in its place are one item, changed.
    for (const item of removed) {
      const isReplaced = added.length >= removed.length || asObject(item)?.type === asObject(added[0])?.type;
      yield* fieldChanges(item, isReplaced ? added.shift() : undefined, `${path}[${at++}]`);
    }
    for (const item of added) yield* fieldChanges(undefined, item, `${path}[${at}]`);
    [at, removed] = [at + (run.added ? 0 : run.value.length), []];
  }
}

/** A text is masked under its key, which may be all that shows it to be a secret. */
const fieldOf = (holder: JsonObject, key: string) =>
  typeof holder[key] === 'string' ? Object.values(maskedValue({ [key]: holder[key] }))[0] : holder[key];

/** The smallest parts in which two values differ. */
export function* fieldChanges(before: unknown, after: unknown, path = ''): Generator<FieldChange> {
  if (isDeepStrictEqual(before, after)) return;
  if (Array.isArray(before) && Array.isArray(after)) yield* itemChanges(before, after, path);
  else if (typeof before === 'string' && typeof after === 'string')
    yield { path, ...whereTheyDiffer(masked(before), masked(after)) };
  else if (
    isObject(before) &&
    isObject(after) &&
    (!path || (before.type === after.type && dataOf(before) === dataOf(after)))
  )
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
      if (before[key] === after[key]) continue;
      const [was, now, place] = [fieldOf(before, key), fieldOf(after, key), masked(path ? `${path}.${key}` : key)];
      if (typeof was === 'string' && was === now) yield { path: place, ...whereTheyDiffer(was, was) };
      else yield* fieldChanges(was, now, place);
    }
  else
    yield {
      path,
      ...(before !== undefined && { before: readable(before) }),
      ...(after !== undefined && { after: readable(after) }),
    };
}
