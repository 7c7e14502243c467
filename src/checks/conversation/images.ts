import type { Problem } from '../../engine/step.ts';
import { lowestLimit, type RecordedError } from '../../session/api-error/api-error.ts';
import { complaintOf } from '../../session/api-error/media.ts';
import { API } from '../../session/limits.ts';
import type { Block } from '../../session/record/block.ts';
import { count, size } from '../../session/text/words.ts';
import { type Check, error, note, type SaveMedia } from '../check.ts';
import { mediaProblems, relabelling, rescale, takingOut } from './media.ts';

function problemOf(
  block: Block,
  bounds: { side: number; base64: number },
  save: SaveMedia | undefined,
): Problem | undefined {
  const { line, media } = block;
  if (block.malformed || block.blank)
    return error(line, 'an image is empty, which the API refuses', takingOut(block, 'it was empty', save));
  if (!media) return undefined;
  const scaled = (message: string, action = 'scale it down') =>
    error(line, message, { action, apply: (draft) => rescale(draft, block, bounds, save) });
  if (!media.type || media.damaged) {
    return scaled(
      `an image is ${media.type ? 'cut off or corrupt' : 'in no format that the API takes'}; it answers "Could not process image"`,
      'encode it again, or failing that put text in its place',
    );
  }
  if (Math.max(media.width, media.height) > bounds.side)
    return scaled(
      `an image is ${media.width}x${media.height}; the API takes ${bounds.side} pixels a side in this request`,
    );
  if (media.width && block.length > bounds.base64)
    return scaled(`an image is ${size(block.length)} of base64; the API takes ${size(bounds.base64)}`);
  if (media.label !== media.type || !media.width)
    return error(
      line,
      `an image is not labelled ${media.type}, which its bytes are; the API refuses that`,
      relabelling(block, media.type),
    );
  return media.cleanBase64
    ? undefined
    : error(line, "an image's data is not plain base64, which the API refuses", {
        ...relabelling(block, media.type),
        action: 'encode it again',
      });
}

function faultsOf(all: Block[], errors: RecordedError[], save: SaveMedia | undefined): Problem[] {
  const tooMany = errors.filter((other) => complaintOf(other) === 'count');
  const most = lowestLimit(tooMany, 'images') ?? API.images;
  const surplus = all.slice(0, Math.max(0, all.length - most));
  const refused = tooMany.length ? surplus : [];
  const bytes = lowestLimit(errors, 'bytes');
  const isTooWide = !bytes && errors.some((other) => complaintOf(other) === 'size');
  const statedSide = lowestLimit(errors, 'pixels') ?? (isTooWide ? API.manyImagesSide : API.imageSide);
  const bounds = {
    side: Math.min(statedSide, all.length > API.manyImages ? API.manyImagesSide : API.imageSide),
    base64: Math.min(bytes ?? API.imageBase64Bytes, API.imageBase64Bytes),
  };
  const problems = [
    ...refused.map((block) =>
      error(
        block.line,
        `the API takes ${count(most, 'image')} a request, and this is among the oldest`,
        takingOut(block, 'there were too many', save),
      ),
    ),
    ...all.slice(refused.length).flatMap((block) => problemOf(block, bounds, save) ?? []),
  ];
  if (surplus.length > refused.length)
    problems.push(
      note(surplus[0]?.line, `${all.length} images; the API takes ${most}, so the client leaves out the oldest`),
    );
  return problems;
}

export const images: Check = {
  id: 'images',
  phase: 'conversation',
  summary: "Each image decodes, is labelled as what it is, and is within the API's limits.",
  cause:
    'The type was taken from a file name, the bytes are an error page or are cut off, or the image is over 5 MB or 8000 pixels. From the 21st image on, every image must be within 2000 pixels. A recorded error can state lower limits, or say that the model takes no images.',
  repair:
    'Corrects the label, or scales the image to fit. One that cannot be decoded, or that the model refuses at any size, is saved in the folder of the session, and its path takes its place. `fix --drop-media` does that for any image.',
  clients:
    'Clients from about 2.1.142 drop a refused image and retry, so the model never sees it. Both tested clients leave out the oldest when there are more than 100.',
  subjects: ['media'],
  media: 'image',
  find: (session, context) =>
    mediaProblems(session, context, 'image', (all, errors) => faultsOf(all, errors, context.saveMedia)),
};
