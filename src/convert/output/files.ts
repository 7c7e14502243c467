import { asArray, asString, isObject, type JsonObject } from '../../session/json.ts';
import { textBlock } from '../../session/record/api-blocks.ts';
import { decodeBase64, inspectMedia, isPlainText, mediaBlock } from '../../session/record/media.ts';
import { fenced } from '../../session/text/readable.ts';
import { blocksOf } from '../chat/content.ts';
import { type Chat, type FileEntry, type FileFinder, type Message, present } from '../chat/schema.ts';
import type { Tally } from './tally.ts';

export interface Upload {
  uuid: string | undefined;
  name: string;
  kind: string;
  bytes: Buffer | undefined;
}

/** A message's files, each once, with those that its tool results name. */
function entriesOf(message: Message): FileEntry[] {
  const inResults = blocksOf(message)
    .flatMap((block) => (block.type === 'tool_result' ? asArray(block.content).filter(isObject) : []))
    .flatMap((item) =>
      typeof item.file_uuid === 'string'
        ? { file_uuid: item.file_uuid, file_name: asString(item.name), file_kind: 'image' }
        : [],
    );
  const entries: FileEntry[] = [...present(message.files), ...present(message.files_v2), ...inResults];
  const merged = new Map<unknown, FileEntry>();
  for (const entry of entries) {
    const key = entry.file_uuid ?? entry.uuid ?? entry.file_name;
    merged.set(key, merged.get(key)?.embedded_image ? { ...entry, ...merged.get(key) } : entry);
  }
  return [...merged.values()];
}

export async function uploadsOf(
  chat: Chat,
  messages: readonly Message[],
  find: FileFinder,
): Promise<Map<Message, Upload[]>> {
  const uploads = new Map<Message, Upload[]>();
  for (const message of messages) {
    for (const entry of entriesOf(message)) {
      const uuid = entry.file_uuid ?? entry.uuid ?? undefined;
      const embedded = entry.embedded_image?.data ?? asString(chat.cdce_files?.[uuid ?? '']);
      const bytes = embedded ? decodeBase64(embedded) : uuid ? await find(uuid) : undefined;
      const name = entry.file_name || uuid || 'unnamed';
      const kind = entry.file_kind ?? (/\.(png|jpe?g|gif|webp|heic)$/i.test(name) ? 'image' : 'file');
      uploads.set(message, [...(uploads.get(message) ?? []), { uuid, name, kind, bytes }]);
    }
  }
  return uploads;
}

export const attachmentBlock = (name: string, content: string) =>
  textBlock(`[Attachment: ${name}]\n${fenced(content)}`);

/** The upload as the model can take it; otherwise a line that says what was there. */
export function uploadBlock({ name, kind, bytes, uuid }: Upload, tally: Tally): JsonObject {
  const what = kind === 'image' ? 'image' : 'file';
  const missing = (reason: string) => {
    tally.leave(what, reason, name);
    return textBlock(`[${what === 'image' ? 'Image' : 'File'} not carried over: ${name}]`);
  };
  if (!bytes?.length)
    return missing(
      uuid ? 'missing from the input; `cdce grab` fetches files' : 'missing, since an account export holds no files',
    );
  const { type } = inspectMedia(bytes);
  const isText = !type && isPlainText(bytes);
  if (isText && (kind !== 'image' || bytes.includes('<svg'))) {
    tally.carried.attachments++;
    return attachmentBlock(name, bytes.toString());
  }
  if (!type && (isText || kind !== 'image')) return missing(`not ${isText ? 'an image' : 'an image, a PDF or text'}`);
  // An image in another format goes in too: the image check converts it.
  const block = mediaBlock(type ?? 'image/unknown', bytes);
  tally.carried[block.type === 'image' ? 'images' : 'documents']++;
  return block;
}
