import { asObject, asString, type JsonObject } from '../json.ts';

/** An image that the user named with `@` is stored as the Read tool's output, and not as a block. */
export function attachedBlock(record: JsonObject): JsonObject | undefined {
  const attachment = asObject(record.attachment);
  const content = attachment?.type === 'file' ? asObject(attachment.content) : undefined;
  const file = asObject(content?.file);
  if (content?.type !== 'image' || typeof file?.base64 !== 'string') return undefined;
  return { type: 'image', source: { type: 'base64', media_type: file.type, data: file.base64 } };
}

/** Stores what that block has become: another image, or text. */
export function setAttachedBlock(record: JsonObject, block: JsonObject): void {
  const attachment = asObject(record.attachment) ?? {};
  const source = asObject(block.source);
  const file = asObject(asObject(attachment.content)?.file);
  const text = {
    filePath: attachment.filename,
    content: asString(block.text) ?? '',
    numLines: 1,
    startLine: 1,
    totalLines: 1,
  };
  attachment.content = source
    ? { type: 'image', file: { ...file, base64: source.data, type: source.media_type } }
    : { type: 'text', file: text };
}
