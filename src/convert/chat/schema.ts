import * as z from 'zod/mini';
import { asString, isObject, type JsonObject } from '../../session/json.ts';
import { deriveUuid, isUuid } from '../../session/record/ids.ts';
import { Refusal } from '../../session/refusal.ts';
import { unwrap } from './exporters.ts';

/** For fields that hold no conversation, where a new shape is no reason to stop. */
export const label = z.catch(z.nullish(z.string()), undefined);
/** Dates come in too many shapes to list; they are read where they are used. */
const date = z.optional(z.unknown());

const headerShape = { uuid: label, name: label, created_at: date, updated_at: date };
export const headerSchema = z.object(headerShape);

/** The envelope alone. The messages are the bulk, and are checked without a copy of their content. */
const chatSchema = z.object({
  ...headerShape,
  current_leaf_message_uuid: label,
  project_uuid: label,
  project: z.catch(z.nullish(z.object({ uuid: label, name: label })), undefined),
  chat_messages: z.nullish(z.custom<unknown[]>(Array.isArray)),
  /** From the `grab` snippet: each sandbox path, with the id that its file was saved under. */
  cdce_outputs: z.nullish(z.record(z.string(), z.nullable(z.string()))),
  /** From an archive: for a file that was fetched before the chat grew, the last message at that time. */
  cdce_fetched_after: z.nullish(z.record(z.string(), z.string())),
  /** From the snippet: the chat's project. It is read apart, since a bad one does not fail the chat. */
  cdce_project: z.optional(z.unknown()),
  /** File id to base64, in the download that the snippet falls back to. */
  cdce_files: z.nullish(z.record(z.string(), z.string())),
});

export const manifestSchema = z.object({ data_files: z.array(z.object({ category: label, filename: label })) });

export interface Message {
  uuid: string;
  isHuman: boolean;
  parent_message_uuid: string | undefined;
  index: unknown;
  created_at: unknown;
  text: string;
  content: (JsonObject | string)[];
  attachments: JsonObject[];
  /** Those of `files` and `files_v2`. */
  files: JsonObject[];
  /** As it was read, with the fields that cdce does not know. */
  fields: JsonObject;
  /** Worked out once, by `blocksOf`, `toolsOf` and `pictureName`. */
  fileNames?: Map<unknown, unknown>;
  blocks?: JsonObject[];
  tools?: Record<'results' | 'calls', Map<JsonObject, JsonObject>>;
}

export type Chat = Omit<z.infer<typeof chatSchema>, 'chat_messages'> & {
  id: string;
  messages: Message[];
  fields: JsonObject;
};

export class NotAChat extends Refusal {}

/** The id becomes a file name, so only a real uuid is taken as it is. */
export const chatId = (uuid: string) => (isUuid(uuid.trim()) ? uuid.trim().toLowerCase() : deriveUuid('chat', uuid));

/** The project that the chat says it is in. */
export const projectIdOf = (chat: Chat) => chat.project_uuid || chat.project?.uuid || undefined;

/** Whether a text is this id, or an address on claude.ai that has it. */
export const isNamedBy = (id: string, text: string) => text.split(/[/?#]/).includes(id) && id !== '';

const unreadable = (place: string, fault = 'has an unexpected type') =>
  new Refusal(`the conversation cannot be read: ${place} ${fault}`);

const isBlock = (value: unknown) => typeof value === 'string' || isObject(value);
const isAttachment = (value: unknown): value is JsonObject =>
  isObject(value) && typeof (value.extracted_content ?? '') === 'string';

function listIn<T>(fields: JsonObject, key: string, isItem: (item: unknown) => item is T, at: number): T[] {
  const list = fields[key] ?? [];
  if (!Array.isArray(list)) throw unreadable(`chat_messages.${at}.${key}`);
  const odd = list.findIndex((item) => item !== null && !isItem(item));
  if (odd >= 0) throw unreadable(`chat_messages.${at}.${key}.${odd}`);
  return list.includes(null) ? list.filter(isItem) : list;
}

function readMessage(fields: unknown, at: number, nth: number): Message {
  if (!isObject(fields)) throw unreadable(`chat_messages.${at}`);
  const sender = asString(fields.sender)?.trim().toLowerCase();
  if (sender !== 'human' && sender !== 'user' && sender !== 'assistant')
    throw unreadable(`chat_messages.${at}.sender`, 'must be "human" or "assistant"');
  const text = fields.text ?? '';
  if (typeof text !== 'string') throw unreadable(`chat_messages.${at}.text`);
  return {
    uuid: asString(fields.uuid) || `message-${nth}`,
    isHuman: sender !== 'assistant',
    parent_message_uuid: asString(fields.parent_message_uuid),
    index: fields.index,
    created_at: fields.created_at,
    text,
    content: typeof fields.content === 'string' ? [fields.content] : listIn(fields, 'content', isBlock, at),
    attachments: listIn(fields, 'attachments', isAttachment, at),
    files: [...listIn(fields, 'files', isObject, at), ...listIn(fields, 'files_v2', isObject, at)],
    fields,
  };
}

const pick = (from: JsonObject, keys: string) =>
  Object.fromEntries(keys.split(' ').flatMap((key) => (key in from ? [[key, from[key]]] : [])));
const pickEach = (list: unknown, keys: string) =>
  Array.isArray(list) ? list.map((item) => item && pick(item, keys)) : list;

/** What a chat with no uuid is known by. Never change it: earlier imports are found by this id. */
function fingerprintOf({ name, created_at }: z.infer<typeof headerSchema>, first: Message | undefined): string {
  const fileKeys = 'file_uuid uuid file_name file_kind embedded_image';
  const opening = first && {
    ...pick(first.fields, 'uuid sender parent_message_uuid index created_at text content'),
    attachments: pickEach(first.fields.attachments, 'file_name extracted_content'),
    files: pickEach(first.fields.files, fileKeys),
    files_v2: pickEach(first.fields.files_v2, fileKeys),
    uuid: first.uuid,
    isHuman: first.isHuman,
  };
  return JSON.stringify([name, created_at, opening]);
}

export function parseChat(value: unknown): Chat {
  const fields = unwrap(value);
  if (!isObject(fields) || !('chat_messages' in fields)) {
    const isSession =
      isObject(fields) && ['parentUuid', 'sessionId', 'leafUuid', 'messageId'].some((key) => key in fields);
    throw new NotAChat(
      isSession
        ? 'this is already a Claude Code session; check it with `cdce doctor`'
        : 'not a claude.ai conversation: it has no "chat_messages"',
    );
  }
  const parsed = chatSchema.safeParse(fields);
  if (!parsed.success) throw unreadable(parsed.error.issues[0]?.path.join('.') ?? '');
  const { chat_messages, ...rest } = parsed.data;
  const messages: Message[] = [];
  for (const [at, message] of (chat_messages ?? []).entries())
    if (message !== null) messages.push(readMessage(message, at, messages.length));
  return { ...rest, messages, fields, id: chatId(rest.uuid || fingerprintOf(rest, messages[0])) };
}

/** A file that came with a chat. */
export interface ChatFile {
  size: number;
  /** The chunks may share one buffer. */
  read(): AsyncIterable<Buffer> | Iterable<Buffer>;
}

/** Finds a file by its id, or by `outputs/` and its path among the sandbox's outputs. */
export type FileFinder = (key: string) => Promise<ChatFile | undefined>;
