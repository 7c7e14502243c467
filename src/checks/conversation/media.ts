import { type Draft, readBlock } from '../../engine/draft.ts';
import type { Repair } from '../../engine/step.ts';
import { asObject, asString } from '../../session/json.ts';
import { textBlock } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import { decodeBase64, isPlainText, mediaBlock } from '../../session/record/media.ts';
import { fenced } from '../../session/text/readable.ts';
import { scaleImage } from './scale-image.ts';

const bytesOf = (block: Block) => decodeBase64(asString(asObject(readBlock(block).source)?.data) ?? '');

/** The last resort. Bytes that turn out to be text, such as an error page, stay readable. */
export function replaceMedia(draft: Draft, block: Block, reason: string): void {
  const bytes = bytesOf(block);
  const isText = !block.media?.type && isPlainText(bytes);
  const text = isText
    ? `[This ${block.type} was text:]\n${fenced(bytes.toString())}`
    : `[${block.type} removed: ${reason}]`;
  draft.replaceBlock(block, () => [textBlock(text)]);
}

export const placeholder = (block: Block, reason: string): Repair => ({
  action: 'put text in its place',
  apply: (draft) => replaceMedia(draft, block, reason),
});

export const relabelling = (block: Block, type: string): Repair => ({
  action: `label it ${type}`,
  apply(draft) {
    const labelled = mediaBlock(type, bytesOf(block));
    draft.replaceBlock(block, (value) => [labelled.type === block.type ? { ...value, ...labelled } : labelled]);
  },
});

export async function rescale(draft: Draft, block: Block, maxBase64?: number): Promise<void> {
  const scaled = await scaleImage(bytesOf(block), maxBase64);
  if (scaled) draft.replaceBlock(block, (value) => [{ ...value, ...scaled }]);
  else replaceMedia(draft, block, 'it could not be decoded, or made small enough');
}
