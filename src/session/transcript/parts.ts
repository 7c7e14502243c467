import { asObject, asString, isObject, type JsonObject } from '../json.ts';
import { isThinking } from '../record/api-blocks.ts';
import { contentOf, messageOf, SYNTHETIC_MODEL } from '../record/record.ts';
import { withoutColours } from '../text/controls.ts';
import { plainText } from '../text/readable.ts';
import { typedIn } from '../text/user-words.ts';

export interface MediaPart {
  kind: 'media';
  type: string;
  /** In base64. */
  data: string;
}

export interface ResultPart {
  kind: 'result';
  id: string | undefined;
  text: string;
  isError: boolean;
  media: MediaPart[];
}

export interface CallPart {
  kind: 'call';
  id: string | undefined;
  name: string;
  input: unknown;
  result?: ResultPart | undefined;
}

/** What the client adds to a conversation in its own words. */
export interface NotePart {
  kind: 'note';
  label: string;
  text: string;
}

/** A piece of a message as a reader sees it. Only `text` is what the user or the model said. */
export type Part =
  { kind: 'text'; text: string } | { kind: 'thinking'; text: string } | NotePart | CallPart | ResultPart | MediaPart;

const NOTE_LABELS: readonly [RegExp, string][] = [
  [/^ide_/, 'Editor'],
  [/^(local-command|bash)-std/, 'Output'],
  [/^task-/, 'Task'],
  [/hook$/, 'Hook'],
];
const CLIENT_TAG =
  'system-reminder|ide_\\w+|command-(?:name|message|args|contents)|local-command-\\w+|bash-(?:input|stdout|stderr)|task-notification|[\\w-]+-hook';
/** The client puts its tags at the start of a line, or one after another. In the middle of a sentence they are quoted. */
const OPENING = new RegExp(`<(?<=(?:^|</(?:${CLIENT_TAG})>)[ \\t]{0,40}<)(${CLIENT_TAG})>`, 'gm');
const INTERRUPTION = /^\[(Request interrupted[^\]]*)\]$/;
const STOCK_REPLY = /^(No response requested\.|\(no content\))$/;

const said = (text: string): Part[] =>
  text.trim() ? [{ kind: 'text', text: text.replace(/^\s*\n/, '').trimEnd() }] : [];
const note = (label: string, text: string): Part[] =>
  text.trim() ? [{ kind: 'note', label, text: withoutColours(text).trim() }] : [];

/** Tells what the user typed from what the client wrapped around it. */
export function userParts(text: string): Part[] {
  const interruption = INTERRUPTION.exec(text)?.[1];
  if (interruption) return note('Client', interruption);
  if (!text.includes('</')) return said(text);
  const parts: Part[] = [];
  const command = new Map<string, string>();
  const unclosed = new Set<string>();
  let from = 0;
  for (const { 0: opening, 1: tag = '', index } of text.matchAll(OPENING)) {
    if (index < from || unclosed.has(tag)) continue;
    const end = text.indexOf(`</${tag}>`, index);
    if (end < 0) {
      unclosed.add(tag);
      continue;
    }
    const body = text.slice(index + opening.length, end);
    parts.push(...said(text.slice(from, index)));
    if (tag.startsWith('command-')) command.set(tag, body);
    else if (tag === 'bash-input') parts.push(...said(`! ${body}`));
    else parts.push(...note(NOTE_LABELS.find(([pattern]) => pattern.test(tag))?.[1] ?? 'Client', body));
    from = end + opening.length + 1;
  }
  const name = command.get('command-name') ?? command.get('command-message') ?? '';
  return [...said(`${name} ${command.get('command-args') ?? ''}`), ...parts, ...said(text.slice(from))];
}

function mediaIn(block: unknown): MediaPart[] {
  const source = asObject(asObject(block)?.source);
  return source?.type === 'base64'
    ? [{ kind: 'media', type: asString(source.media_type) ?? '', data: asString(source.data) ?? '' }]
    : [];
}

function resultOf(block: JsonObject): ResultPart {
  const items = [block.content].flat();
  return {
    kind: 'result',
    id: asString(block.tool_use_id),
    text: withoutColours(plainText(items.filter((item) => !mediaIn(item).length))),
    isError: block.is_error === true,
    media: items.flatMap(mediaIn),
  };
}

function blockParts(block: JsonObject, textParts: (text: string) => Part[]): Part[] {
  const type = asString(block.type) ?? '';
  if (type.endsWith('tool_use'))
    return [{ kind: 'call', id: asString(block.id), name: asString(block.name) || 'unnamed', input: block.input }];
  if (type.endsWith('tool_result')) {
    const result = resultOf(block);
    return [result, ...said(type === 'tool_result' ? typedIn(result.text, result.isError) : '')];
  }
  if (isThinking(block))
    return asString(block.thinking)?.trim() ? [{ kind: 'thinking', text: String(block.thinking) }] : [];
  if (type === 'text') return textParts(plainText(block.text));
  const media = mediaIn(block);
  return media.length ? media : note(type || 'Block', plainText(block));
}

function textReaderFor(record: JsonObject): (text: string) => Part[] {
  if (record.isApiErrorMessage === true) return (text) => note('Error', text);
  if (record.isCompactSummary === true) return said;
  if (record.type === 'assistant') {
    const isSynthetic = messageOf(record).model === SYNTHETIC_MODEL;
    return (text) => (isSynthetic && STOCK_REPLY.test(text) ? note('Client', text) : said(text));
  }
  if (record.isMeta !== true) return userParts;
  return (text) => userParts(text).flatMap((part) => (part.kind === 'text' ? note('Client', part.text) : part));
}

/** What a record of any type holds for a reader. */
export function partsOf(record: JsonObject): Part[] {
  if (record.type === 'system') return record.subtype === 'local_command' ? userParts(plainText(record.content)) : [];
  const textParts = textReaderFor(record);
  return contentOf(record).flatMap((block) =>
    isObject(block) ? blockParts(block, textParts) : textParts(asString(block) ?? ''),
  );
}

export function mediaOf(part: Part): MediaPart[] {
  if (part.kind === 'call') return part.result?.media ?? [];
  return part.kind === 'result' ? part.media : part.kind === 'media' ? [part] : [];
}
