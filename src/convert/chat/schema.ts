import * as z from 'zod/mini';
import { isObject, type JsonObject } from '../../session/json.ts';
import { deriveUuid, isUuid } from '../../session/record/ids.ts';
import { Refusal } from '../../session/refusal.ts';
import { unwrap } from './exporters.ts';

const text = z.nullish(z.string());
/** For fields that hold no conversation, where a new shape is no reason to stop. */
const label = z.catch(text, undefined);
const list = <T extends z.ZodMiniType>(item: T) => z.nullish(z.array(z.nullable(item)));
/** Blocks and dates come in too many shapes to list; they are read field by field where they are used. */
const open = z.custom<JsonObject>(isObject);
const date = z.optional(z.unknown());

const fileSchema = z.object({
  file_uuid: label,
  uuid: label,
  file_name: label,
  file_kind: label,
  embedded_image: z.catch(z.nullish(z.object({ data: z.string() })), undefined),
});

const messageSchema = z.object({
  uuid: label,
  sender: z.string().check(z.regex(/^\s*(human|user|assistant)\s*$/i)),
  parent_message_uuid: label,
  index: z.catch(z.nullish(z.number()), undefined),
  created_at: date,
  text,
  content: z.nullish(z.union([z.string(), z.array(z.nullable(z.union([open, z.string()])))])),
  attachments: list(z.object({ file_name: label, extracted_content: text })),
  files: list(fileSchema),
  files_v2: list(fileSchema),
});

const headerShape = { uuid: label, name: label, created_at: date, updated_at: date };
export const headerSchema = z.object(headerShape);

const chatSchema = z.object({
  ...headerShape,
  current_leaf_message_uuid: label,
  chat_messages: list(messageSchema),
  /** File uuid to base64, in the download that the `grab` snippet falls back to. */
  cdce_files: z.nullish(z.record(z.string(), z.string())),
});

export const manifestSchema = z.object({ data_files: z.array(z.object({ category: label, filename: label })) });

export type FileEntry = z.infer<typeof fileSchema>;
export type Message = z.infer<typeof messageSchema> & {
  uuid: string;
  isHuman: boolean;
  /** Kept here by `blocksOf`. */
  blocks?: JsonObject[];
};
export type Chat = Omit<z.infer<typeof chatSchema>, 'chat_messages'> & { id: string; messages: Message[] };

export class NotAChat extends Refusal {}

export const present = <T>(items: readonly (T | null)[] | null | undefined) =>
  (items ?? []).filter((item): item is T => item !== null);

/** The id becomes a file name, so only a real uuid is taken as it is. */
export const chatId = (uuid: string) => (isUuid(uuid.trim()) ? uuid.trim().toLowerCase() : deriveUuid('chat', uuid));

export function parseChat(value: unknown): Chat {
  const chat = unwrap(value);
  if (!isObject(chat) || !('chat_messages' in chat)) {
    const isSession =
      isObject(chat) && ('parentUuid' in chat || 'sessionId' in chat || 'leafUuid' in chat || 'messageId' in chat);
    throw new NotAChat(
      isSession
        ? 'this is already a Claude Code session; check it with `cdce doctor`'
        : 'not a claude.ai conversation: it has no "chat_messages"',
    );
  }
  const parsed = chatSchema.safeParse(chat);
  if (!parsed.success) {
    const place = parsed.error.issues[0]?.path.join('.') ?? '';
    throw new Refusal(
      `the conversation cannot be read: ${place} ${place.endsWith('sender') ? 'must be "human" or "assistant"' : 'has an unexpected type'}`,
    );
  }
  const { chat_messages, ...rest } = parsed.data;
  const messages = present(chat_messages).map((message, at) => ({
    ...message,
    uuid: message.uuid || `message-${at}`,
    isHuman: !/assistant/i.test(message.sender),
  }));
  return { ...rest, messages, id: chatId(rest.uuid || JSON.stringify([rest.name, rest.created_at, messages[0]])) };
}

/** Finds the bytes of an uploaded file by its uuid. */
export type FileFinder = (uuid: string) => Promise<Buffer | undefined>;
