import { asObject, isObject, type JsonObject } from '../../json.ts';
import { contentOf } from '../../record/record.ts';
import { fromBytes } from '../../text/bytes.ts';
import { readLeniently } from './lenient.ts';
import { type Piece, parsed } from './piece.ts';

/** Holds the rest of a string whose key is lost. */
const LOST = 'cdce:lost';
const BLOCK = '{"message":{"content":[{';
/** The places that a record can have lost its start up to, the outermost first. */
const OPENINGS = [
  '{',
  '{"message":{',
  BLOCK,
  `${BLOCK}"input":{`,
  `${BLOCK}"content":[{`,
  `${BLOCK}"source":{`,
  '{"attachment":{',
  '{"compactMetadata":{',
  `{"${LOST}":{`,
  `{"${LOST}":{"${LOST}":{`,
  `{"${LOST}":{"${LOST}":[{`,
];
const MOST_STARTS = 8;

/** The type that a block's keys show, where its own is lost. */
function retype(block: JsonObject) {
  const words = block[LOST];
  delete block[LOST];
  if ('input' in block) block.type = 'tool_use';
  else if ('signature' in block) block.type = 'thinking';
  else if ('tool_use_id' in block || 'content' in block || 'is_error' in block || block.type === 'tool_result')
    block.type = 'tool_result';
  else if ('source' in block) block.type ??= 'image';
  else block.type = 'text';
  const key = { text: 'text', tool_result: 'content', thinking: 'thinking' }[String(block.type)];
  const input = asObject(block.input);
  if (input && LOST in input)
    block.input = Object.fromEntries(
      Object.entries(input).map(([name, value]) => [name === LOST ? 'text' : name, value]),
    );
  if (!key || key in block) return Boolean(input && LOST in input);
  block[key] = words;
  return true;
}

/** Moves the words that have lost their key to where they belong. Returns whether their opening is lost. */
function adoptLostWords(record: JsonObject): boolean {
  const message = asObject(record.message);
  const words = message?.[LOST];
  delete record[LOST];
  delete message?.[LOST];
  if (message && !('content' in message)) {
    message.content = words;
    return true;
  }
  const [block] = Array.isArray(message?.content) ? contentOf({ type: 'user', message }) : [];
  const [item] = isObject(block) && Array.isArray(block.content) ? block.content : [];
  const isItemCut = isObject(item) && (LOST in item || !item.type) && retype(item);
  return (isObject(block) && (LOST in block || !block.type) && retype(block)) || isItemCut;
}

/** The record that a text is the rest of. Only the right opening makes its brackets match. */
function withOpening(raw: string): Piece | undefined {
  const keys = [...raw.slice(0, 4000).matchAll(/(?<!\\)"[A-Za-z_]+":/g)]
    .slice(0, MOST_STARTS)
    .map(({ index }) => raw.slice(index));
  // A byte that continues a character, or an escape, cannot start a string.
  const inString = `"${LOST}":"${raw.replace(/^[\x80-\xbf]+/, '')}`;
  const starts = /^["{[]/.test(raw) ? [`"${LOST}":${raw}`, inString] : [inString];
  let partial: Piece | undefined;
  for (const rest of [
    ...(keys[0] === raw ? [raw] : []),
    ...starts,
    ...keys,
    `"${LOST}":0${raw.replace(/^[^\]}]*/, '')}`,
  ]) {
    for (const opening of [...OPENINGS, '{"message":{"content":[{},{']) {
      const { json, end, cutAt } = readLeniently(opening + rest);
      const record = end === opening.length + rest.length ? parsed(json) : undefined;
      if (!record || !('uuid' in record || 'sessionId' in record || 'message' in record)) continue;
      const lacksOpening = adoptLostWords(record);
      const piece: Piece = { kind: 'torn', raw: fromBytes(raw), record, cutAt, lacksOpening };
      if (!cutAt && ('uuid' in record || 'sessionId' in record)) return piece;
      if (opening === '{' && 'message' in record) partial ??= piece;
    }
  }
  return partial;
}

/** Takes out the value that the tear fell in, unless it is part of the words or names a kept tail. */
function dropCutValue(record: JsonObject, cutAt: string[], isCutInString: boolean) {
  const [key = '', inner = ''] = cutAt;
  if (key === 'message') {
    if (inner !== 'content') delete asObject(record.message)?.[inner];
  } else if (key === 'compactMetadata') {
    const metadata = asObject(record.compactMetadata);
    if (inner !== 'preservedSegment') delete metadata?.[inner];
    else if (isCutInString) delete asObject(metadata?.[inner])?.[cutAt[2] ?? ''];
  } else delete record[key];
}

export const startsRecord = (text: string) => /^\s*\{\s*("|$)/.test(text);

/** What can be read of one line that is no whole record. */
export function tornPieces(line: string): Piece[] {
  const scrap: Piece = { kind: 'scrap', raw: fromBytes(line) };
  if (!startsRecord(line)) return [(line.includes('"') && withOpening(line)) || scrap];
  const { json, end, cutAt, isCutInString } = readLeniently(line);
  const record = parsed(json);
  const isNested = record && !('parentUuid' in record) && end < line.length && !cutAt;
  if (!record || isNested) return [withOpening(line) ?? scrap];
  if (cutAt) dropCutValue(record, cutAt, isCutInString);
  const rest = line.slice(end);
  const others: Piece[] =
    /[^\s,:"]/.test(rest) && /[:}]| /.test(rest) ? [withOpening(rest) ?? { kind: 'scrap', raw: fromBytes(rest) }] : [];
  return [
    {
      kind: 'torn',
      raw: fromBytes(line.slice(0, others.length ? end : undefined)),
      record,
      cutAt: cutAt ?? [],
      lacksOpening: false,
    },
    ...others,
  ];
}
