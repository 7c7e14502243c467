import path from 'node:path';
import { asArray, asObject, asString, isObject, type JsonObject } from '../../session/json.ts';
import { INPUT, MIB } from '../../session/limits.ts';
import { decodeBase64 } from '../../session/record/media.ts';
import { blocksOf, toolsOf } from '../chat/content.ts';
import { isResource } from '../chat/deliveries.ts';
import type { Message } from '../chat/schema.ts';
import { type Fetch, type Found, payloadOf } from './payload.ts';

interface Entry {
  uuid: string | undefined;
  name: string | undefined;
  kind: string | undefined;
  base64: string | undefined;
}

/** A file that the user added to a message, or an image that a tool showed. */
export type Upload = { uuid: string | undefined; name: string; isImage: boolean } & Found;

/** A longer text could not be sent within any usual budget. */
export const LONGEST_TEXT = MIB;
const MEDIA_SIGNATURE = /^(%PDF-|\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP)/s;

const base64In = ({ source }: JsonObject) =>
  asObject(source)?.type === 'base64' ? asString(asObject(source)?.data) : undefined;

/** A block or a result's item that stands for an image or a PDF. */
export const isPicture = (item: JsonObject) =>
  (typeof item.file_uuid === 'string' && !isResource(item)) || base64In(item) !== undefined;

/** An item seldom names its image. The message's list of files may, or else the call that showed it. */
export function pictureName(message: Message, block: JsonObject, item: JsonObject): string {
  message.fileNames ??= new Map(
    message.files.flatMap((file) => (file.file_name ? [[file.file_uuid ?? file.uuid, file.file_name]] : [])),
  );
  const input = asObject(toolsOf(message).calls.get(block)?.input);
  const names = [item.file_uuid && message.fileNames.get(item.file_uuid), item.name, item.file_name, item.title].map(
    asString,
  );
  return names.find(Boolean) ?? path.posix.basename(asString(input?.path ?? input?.file_path) ?? '');
}

/** A message's files, each once, with those that its blocks name. */
function entriesOf(message: Message): Entry[] {
  const entries = message.files.map(
    (file): Entry => ({
      uuid: asString(file.file_uuid ?? file.uuid),
      name: asString(file.file_name),
      kind: asString(file.file_kind),
      base64: asString(asObject(file.embedded_image)?.data),
    }),
  );
  for (const block of blocksOf(message)) {
    for (const item of block.type === 'tool_result' ? asArray(block.content) : [block]) {
      if (!isObject(item) || !isPicture(item)) continue;
      const name = pictureName(message, block, item);
      const kind = item.type === 'image' || !name ? 'image' : undefined;
      entries.push({ uuid: asString(item.file_uuid), name, kind, base64: base64In(item) });
    }
  }
  const merged = new Map<unknown, Entry>();
  for (const entry of entries) {
    const key = entry.uuid ?? entry.base64 ?? (entry.name || entry);
    const { name, kind, base64 } = merged.get(key) ?? entry;
    merged.set(key, { ...entry, name: name || entry.name, kind: kind ?? entry.kind, base64: base64 ?? entry.base64 });
  }
  return [...merged.values()];
}

/** `delivered` are the uuids of files that are kept as the chat's outputs. */
export async function uploadsOf(message: Message, fetch: Fetch, delivered: ReadonlySet<unknown>): Promise<Upload[]> {
  const uploads: Upload[] = [];
  for (const { uuid, name, kind, base64 } of entriesOf(message)) {
    if (uuid && delivered.has(uuid)) continue;
    const isImage = kind ? kind === 'image' : /\.(png|jpe?g|gif|webp|heic|bmp|tiff?|avif)$/i.test(name ?? '');
    const found = base64
      ? { payload: payloadOf(decodeBase64(base64)) }
      : await fetch([uuid], (head, size) =>
          isImage || MEDIA_SIGNATURE.test(head.toString('latin1', 0, 12))
            ? size <= INPUT.fileBytes
            : size <= LONGEST_TEXT && !head.includes(0),
        );
    // A paste or a text file is listed both as an attachment and as a file.
    const own = message.attachments.length ? found.payload?.bytes?.toString('utf8', 0, LONGEST_TEXT).trim() : undefined;
    const isAttached = message.attachments.some(({ file_name, extracted_content }) =>
      found.payload
        ? own && asString(extracted_content)?.trim() === own
        : (file_name ?? '') === (name ?? '') && (name || !isImage),
    );
    if (isAttached) continue;
    const given = { uuid, name: name || uuid || 'unnamed', isImage };
    if (!uuid && !base64) uploads.push({ ...given, problem: 'missing, since an account export holds no files' });
    else uploads.push({ ...given, ...(found.payload?.size === 0 ? { problem: 'it is empty' } : found) });
  }
  return uploads;
}
