import type { Draft } from '../../engine/draft.ts';
import { lowestLimit } from '../../session/api-error/api-error.ts';
import { API } from '../../session/limits.ts';
import type { Block } from '../../session/record/block.ts';
import { size } from '../../session/text/words.ts';
import { type Check, error, type SaveMedia } from '../check.ts';
import { rescale, takeOut } from './media.ts';

/** Below this an image is hardly legible, so PDFs give way first. */
const SMALLEST_SHARE = 100_000;
/** Of a stated limit; the rest is for the system prompt and tool definitions. */
const CONVERSATION_SHARE = 0.85;
const lengthOf = (parts: readonly { length: number }[]) => parts.reduce((sum, part) => sum + part.length, 0);

async function shrink(draft: Draft, media: Block[], budget: number, save: SaveMedia | undefined) {
  const pictures = media.filter((block) => block.type === 'image').sort((a, b) => a.length - b.length);
  let room = budget;
  const reserved = pictures.reduce((sum, block) => sum + Math.min(block.length, SMALLEST_SHARE), 0);
  for (const pdf of media.filter((block) => block.type !== 'image').reverse()) {
    if (pdf.length <= room - reserved) room -= pdf.length;
    else takeOut(draft, pdf, 'the request was too large', save);
  }
  // Smallest first, so that what a small image leaves of its share goes to the large ones.
  for (const [at, block] of pictures.entries()) {
    const share = Math.floor(room / (pictures.length - at));
    if (block.length > share) await rescale(draft, block, { base64: share }, save);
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
    'Scales the largest images until the request is under 18 MiB, or a lower limit that a recorded error states. PDFs that still do not fit are saved in the folder of the session, oldest first.',
  clients: 'Clients from 2.1.212 strip media and retry, so the model loses it; older ones fail.',
  subjects: ['request-size'],
  *find({ sent, blocks }, { recorded, saveMedia }) {
    const total = lengthOf(sent);
    const stated = lowestLimit(recorded, 'bytes') ?? Number.POSITIVE_INFINITY;
    const target = Math.min(API.safeRequestBytes, Math.floor(stated * CONVERSATION_SHARE));
    if (total <= (recorded.length ? target : API.requestBytes)) return;
    const media = blocks.filter((block) => block.media);
    const budget = target - (total - lengthOf(media));
    if (budget < SMALLEST_SHARE) {
      // Scaling cannot help. Without a recorded error, context-size reports it.
      const message = `text makes the request ${size(total)}, which the API refused as too large`;
      if (recorded.length) yield { ...error(recorded.at(-1)?.line, message), next: 'trim TARGET' };
      return;
    }
    yield error(
      media.at(-1)?.line,
      `images and PDFs make the request ${size(total)}; the API answers "Request too large"`,
      {
        action: 'scale the largest down',
        apply: (draft) => shrink(draft, media, budget - SMALLEST_SHARE / 2, saveMedia),
      },
    );
  },
};
