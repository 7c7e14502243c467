import { distance } from 'fastest-levenshtein';
import { asArray, asObject, isObject, type JsonObject } from '../../session/json.ts';
import { PERMITTED_KEYS } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import type { Line } from '../../session/record/line.ts';
import { BOTH_CLIENTS, type Check, error } from '../check.ts';

const RECORD_KEYS = ['parentUuid', 'type', 'message', 'uuid', 'attachment', 'subtype', 'isCompactSummary'];
const RECORD_TYPES = ['user', 'assistant', 'system', 'attachment'];

const nearest = (word: unknown, known: readonly string[]) =>
  typeof word === 'string' && !known.includes(word) ? known.find((other) => distance(word, other) === 1) : undefined;

/** Renames the keys that are one letter from a missing one, in their places. Returns the right names. */
function respellKeys(object: JsonObject, known: readonly string[]): string[] {
  const missing = known.filter((key) => key.length > 3 && !(key in object));
  const entries = Object.entries(object).map(([key, value]) => ({
    key,
    value,
    right: known.includes(key) ? undefined : nearest(key, missing),
  }));
  const found = entries.flatMap(({ right }) => right ?? []);
  for (const { key } of found.length ? entries : []) delete object[key];
  for (const { key, value, right } of found.length ? entries : []) object[right ?? key] = value;
  return found;
}

function respellType(object: JsonObject, known: readonly string[]): string[] {
  const right = nearest(object.type, known);
  if (right) object.type = right;
  return right ? [right] : [];
}

function respellBlock(block: JsonObject): string[] {
  const type = [...respellKeys(block, ['type']), ...respellType(block, [...PERMITTED_KEYS.keys()])];
  const keys = respellKeys(block, [...(PERMITTED_KEYS.get(String(block.type)) ?? [])]);
  return [...type, ...keys, ...asArray(block.content).filter(isObject).flatMap(respellBlock)];
}

function respell(record: JsonObject): string[] {
  const own = [...respellKeys(record, RECORD_KEYS), ...respellType(record, RECORD_TYPES)];
  const message = asObject(record.message) ?? {};
  const keys = respellKeys(message, ['content']);
  return [...own, ...keys, ...asArray(message.content).filter(isObject).flatMap(respellBlock)];
}

const isOdd = (block: Block): boolean =>
  !PERMITTED_KEYS.has(block.type) ||
  block.malformed ||
  (block.blank && block.strayKeys.length > 0) ||
  block.items.some(isOdd);

const mayBeMisspelt = (line: Line) =>
  line.isLink
    ? line.parent === undefined ||
      !line.uuid ||
      line.shapeFault?.startsWith('no-') ||
      line.shapeFault === 'content' ||
      line.blocks.some(isOdd)
    : line.uuid && line.parent !== undefined;

export const misspelt: Check = {
  id: 'misspelt',
  phase: 'records',
  summary: 'The keys and types that a message needs are spelt right.',
  cause:
    'A changed byte or a slip in a hand edit left the line valid JSON, with a name such as `mesage`. The client then takes the message for empty, or for no message at all.',
  repair: 'Corrects a name that is one letter from one that the record lacks.',
  clients: BOTH_CLIENTS,
  *find({ lines }) {
    for (const line of lines) {
      const names = mayBeMisspelt(line) ? respell(line.read()) : [];
      if (names.length)
        yield error(line, `"${names.join('", "')}" is misspelt, so the client does not read it`, {
          action: 'correct it',
          apply: (draft) => draft.update(line, respell),
        });
    }
  },
};
