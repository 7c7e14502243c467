import type { Draft } from '../../engine/draft.ts';
import { API } from '../../session/limits.ts';
import type { Block } from '../../session/record/block.ts';
import { size } from '../../session/text/words.ts';
import { type Check, error } from '../check.ts';
import { replaceMedia, rescale } from './media.ts';

/** Below this an image is hardly legible, so PDFs give way first. */
const SMALLEST_SHARE = 100_000;
const lengthOf = (parts: readonly { length: number }[]) => parts.reduce((sum, part) => sum + part.length, 0);

async function shrink(draft: Draft, media: Block[], budget: number) {
  const pictures = media.filter((block) => block.type === 'image').sort((a, b) => a.length - b.length);
  let room = budget;
  const reserved = pictures.reduce((sum, block) => sum + Math.min(block.length, SMALLEST_SHARE), 0);
  for (const pdf of media.filter((block) => block.type !== 'image').reverse()) {
    if (pdf.length <= room - reserved) room -= pdf.length;
    else replaceMedia(draft, pdf, 'the request was too large');
  }
  // Smallest first, so that what a small image leaves of its share goes to the large ones.
  for (const [at, block] of pictures.entries()) {
    const share = Math.floor(room / (pictures.length - at));
    if (block.length > share) await rescale(draft, block, share);
    room -= Math.min(block.length, share);
  }
}

export const requestSize: Check = {
  id: 'request-size',
  phase: 'conversation',
  summary: 'The images and PDFs that are sent fit in one request.',
  cause:
    'Every request carries all earlier images and PDFs, and the API takes 32 MB (Bedrock 20 MB). The size of the file is not the measure.',
  repair:
    'Scales the largest images until the request is under 18 MiB. PDFs that still do not fit are replaced by text, oldest first.',
  clients: 'Clients from 2.1.212 strip media and retry, so the model loses it; older ones fail.',
  errors: /request_too_large|Request too large|Request exceeds the maximum size|(^|Error:? |status.{0,3})413\b/i,
  *find({ sent, blocks }, { recorded }) {
    const total = lengthOf(sent);
    if (total <= (recorded ? API.safeRequestBytes : API.requestBytes)) return;
    const media = blocks.filter((block) => block.media);
    const budget = API.safeRequestBytes - (total - lengthOf(media));
    // Where text alone is too much, scaling cannot help; context-size reports that.
    if (budget < SMALLEST_SHARE) return;
    yield error(
      media.at(-1)?.line,
      `images and PDFs make the request ${size(total)}; the API answers "Request too large"`,
      {
        action: 'scale the largest down',
        apply: (draft) => shrink(draft, media, budget - SMALLEST_SHARE / 2),
      },
    );
  },
};
