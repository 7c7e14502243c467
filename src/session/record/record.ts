import { asArray, asObject, asString, isObject, type JsonObject } from '../json.ts';
import { textBlock } from './api-blocks.ts';
import { attachedBlock, setAttachedBlock } from './attached-file.ts';

/** The key under which cdce marks the lines that it imported. */
export const ORIGIN_KEY = 'cdce';
export const SYNTHETIC_MODEL = '<synthetic>';

/** The object and key that hold a record's content: a message's, or that of a prompt queued during a turn. */
function contentSlot(record: JsonObject): [JsonObject | undefined, string] {
  if (record.type === 'user' || record.type === 'assistant') return [asObject(record.message), 'content'];
  const attachment = asObject(record.attachment);
  return [attachment?.type === 'queued_command' ? attachment : undefined, 'prompt'];
}

/** The content as a list; a plain string counts as one text block. */
export function contentOf(record: JsonObject): unknown[] {
  const [holder, key] = contentSlot(record);
  const attached = !holder && attachedBlock(record);
  if (attached) return [attached];
  const content = holder?.[key];
  return typeof content === 'string' ? [textBlock(content)] : asArray(content);
}

export function setContent(record: JsonObject, content: unknown[]): void {
  const [holder, key] = contentSlot(record);
  if (holder) holder[key] = content;
  else if (attachedBlock(record)) setAttachedBlock(record, asObject(content[0]) ?? {});
}

export const messageOf = (record: JsonObject): JsonObject => asObject(record.message) ?? {};

export const textOf = (record: JsonObject) =>
  contentOf(record)
    .flatMap((block) => (isObject(block) && block.type === 'text' ? (asString(block.text) ?? []) : []))
    .join('\n');

/** What the user typed, or undefined for the client's own commands, caveats and reminders. */
export function typedPrompt(record: JsonObject): string | undefined {
  if (record.type !== 'user' || record.isMeta || record.isCompactSummary) return undefined;
  const text = textOf(record)
    .replace(/^\s*<(ide_\w+|system-reminder)>[\s\S]*?<\/\1>/, '')
    .trim();
  return text && !/^(<(command-|local-command-|bash-|task-notification)|\[Request interrupted)/.test(text)
    ? text
    : undefined;
}

const ENVELOPE_KEYS = [
  'isSidechain',
  'timestamp',
  'userType',
  'entrypoint',
  'cwd',
  'sessionId',
  'version',
  'gitBranch',
  'slug',
  'agentId',
  ORIGIN_KEY,
];

/** The fields that a new line takes from its neighbour. */
export const envelopeOf = (record: JsonObject): JsonObject =>
  Object.fromEntries(ENVELOPE_KEYS.filter((key) => key in record).map((key) => [key, record[key]]));

export const usageOf = (inputTokens: number) => ({
  input_tokens: inputTokens,
  cache_creation_input_tokens: 0,
  cache_read_input_tokens: 0,
  output_tokens: 0,
});

/** The records that name a session, best first, and the field that holds the name. */
export const TITLE_FIELDS: ReadonlyMap<string, string> = new Map([
  ['custom-title', 'customTitle'],
  ['ai-title', 'aiTitle'],
  ['summary', 'summary'],
  ['last-prompt', 'lastPrompt'],
]);
