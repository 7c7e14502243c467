// Where in a line of JSON a copy may be replaced, and where the format needs the bytes as they are.

import { parseRecord } from '../../session/json.ts';
import { nextQuote } from '../../session/text/json-text.ts';
import { countUpTo, type Span } from '../../session/text/spans.ts';

/** `name`: a field's name, a type or an id, which only a look-alike can match. `opaque`: media, a signature, or syntax. */
export type Place = 'text' | 'key' | 'number' | 'name' | 'opaque';

const FIELD_NAME = /^(?:[a-z]+(?:[A-Z][a-z]*|_[a-z]+|_\d[a-z])*|base64)$/;
const NAMING_KEY =
  /^(?:type|subtype|role|model|name|id|of|uuids?|\w*(?:Id|ID|_id|Uuids?|UUID|Ref|Hash|Mode)|hash|timestamp|version|cwd|project|media_type|stop_reason|userType|entrypoint|level|operation|mode|trigger|basis|tool_name|persistedOutputPath)$/;
const NAMING_KEY_IN_OUTPUT = /^(?:type|agentId|persistedOutputPath)$/;
const PATH_KEY = /^(?:cwd|project|persistedOutputPath)$/;
const SEALED_KEY = /^(?:signature|encrypted_\w+)$/;
const BASE64 = /^[A-Za-z\d+/\\]{40,}={0,2}$/;
/** The same, for a line that is no JSON, where a key is all there is to go by. */
const LOOSE_FIELD = /(?<!\\)"(\w{1,60})"\s{0,9}:(?:\s{0,9}"([\w.:+/=-]*))?/g;

interface Token extends Span {
  /** The keys that lead to it. A key's own path ends before it. */
  path: readonly string[];
  kind: 'key' | 'string' | 'number';
}

/** The strings and numbers of valid JSON. The path is one list, which changes as they are read. */
function* tokensOf(json: string): Generator<Token> {
  const path: string[] = [];
  const next = /["{}]|-?\d[\d.eE+-]*/g;
  const colon = /\s*:/y;
  for (let match = next.exec(json); match; match = next.exec(json)) {
    const { 0: mark, index } = match;
    if (mark === '{') path.push('');
    else if (mark === '}') path.pop();
    else if (mark !== '"') yield { kind: 'number', path, start: index, end: next.lastIndex };
    else {
      const [start, end] = [index + 1, nextQuote(json, index + 1)];
      next.lastIndex = colon.lastIndex = end + 1;
      if (!colon.test(json)) yield { kind: 'string', path, start, end };
      else {
        path.pop();
        yield { kind: 'key', path, start, end };
        path.push(json.slice(start, end));
      }
    }
  }
}

const isMedia = (key: string, value: string, copy: Span) =>
  /^(?:data|base64)$/.test(key) && value.length > copy.end - copy.start && BASE64.test(value.slice(0, 4096));

function placeIn({ kind, path, start, end }: Token, json: string, copy: Span): Place {
  if (copy.start < start || copy.end > end) return 'opaque';
  const [input, key = '', value] = [path.indexOf('input'), path.at(-1), json.slice(start, end)];
  const isOutput = path.includes('toolUseResult');
  if (kind === 'number') return input >= 0 && copy.end - copy.start === value.length ? 'number' : 'name';
  if (kind === 'key') return FIELD_NAME.test(value) && (input < 0 || input === path.length - 1) ? 'name' : 'key';
  if (isMedia(key, value, copy)) return 'opaque';
  if (input >= 0) return 'text';
  if (SEALED_KEY.test(key) && !isOutput && /^[A-Za-z\d+/\\=]*$/.test(value)) return 'opaque';
  const isNaming = (isOutput ? NAMING_KEY_IN_OUTPUT : NAMING_KEY).test(key);
  return isNaming && (PATH_KEY.test(key) || !value.includes(' ')) ? 'name' : 'text';
}

type Placer = (copy: Span) => Place;

function loosePlacer(line: string): Placer {
  const fields = [...line.matchAll(LOOSE_FIELD)];
  const starts = fields.map(({ index }) => index);
  return (copy) => {
    const field = fields[countUpTo(starts, copy.start) - 1];
    if (!field || copy.start >= field.index + field[0].length) return 'text';
    const [, key = '', value = ''] = field;
    if (copy.start <= field.index + key.length) return FIELD_NAME.test(key) ? 'name' : 'key';
    if (SEALED_KEY.test(key) || isMedia(key, value, copy)) return 'opaque';
    return NAMING_KEY.test(key) ? 'name' : 'text';
  };
}

/** Tells the place of each copy in a line of a session. It has to be asked in order. */
export function placerFor(line: string): Placer {
  if (!parseRecord(line)) return loosePlacer(line);
  const tokens = tokensOf(line);
  let token: Token | undefined = tokens.next().value;
  return (copy) => {
    while (token && token.end <= copy.start) token = tokens.next().value;
    return token ? placeIn(token, line, copy) : 'opaque';
  };
}
