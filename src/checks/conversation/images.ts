import type { Problem } from '../../engine/step.ts';
import { API } from '../../session/limits.ts';
import type { Block } from '../../session/record/block.ts';
import { size } from '../../session/text/words.ts';
import { type Check, error, note } from '../check.ts';
import { placeholder, relabelling, rescale } from './media.ts';

const TOO_MANY = /too (many|much) (images|media)|maximum of \d+ images/i;

function problemOf(block: Block, maxSide: number): Problem | undefined {
  const { line, media } = block;
  if (block.malformed || block.blank)
    return error(line, 'an image is empty, which the API refuses', placeholder(block, 'it was empty'));
  if (!media) return undefined;
  const scaled = (message: string, action = 'scale it down') =>
    error(line, message, { action, apply: (draft) => rescale(draft, block) });
  if (!media.type || media.damaged) {
    return scaled(
      `an image is ${media.type ? 'cut off or corrupt' : 'in no format that the API takes'}; it answers "Could not process image"`,
      'encode it again, or failing that put text in its place',
    );
  }
  if (Math.max(media.width, media.height) > maxSide) {
    const when = maxSide < API.imageSide ? ` in a request with more than ${API.manyImages} images` : '';
    return scaled(`an image is ${media.width}x${media.height}; the API takes ${maxSide} pixels a side${when}`);
  }
  if (media.width && block.length > API.imageBase64Bytes)
    return scaled(`an image is ${size(block.length)} of base64; the API takes 5 MB`);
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

export const images: Check = {
  id: 'images',
  phase: 'conversation',
  summary: "Each image decodes, is labelled as what it is, and is within the API's limits.",
  cause:
    'The type was taken from a file name, the bytes are an error page or are cut off, or the image is over 5 MB or 8000 pixels. From the 21st image on, every image must be within 2000 pixels.',
  repair: 'Corrects the label, or scales the image to fit. Only what cannot be decoded is replaced by text.',
  clients:
    'Clients from about 2.1.142 drop a refused image and retry, so the model never sees it. Both tested clients leave out the oldest when there are more than 100.',
  errors: new RegExp(
    `image exceeds|image dimensions exceed|image.* exceeds the dimension limit|Image was too large|Image does not match|Could not process image|image cannot be empty|image\\.source|${TOO_MANY.source}`,
    'i',
  ),
  *find(session, { recorded }) {
    const all = session.blocks.filter((block) => block.type === 'image');
    const surplus = all.slice(0, Math.max(0, all.length - API.images));
    const isRefused = TOO_MANY.test(recorded?.text ?? '');
    const maxSide =
      all.length > API.manyImages || /many-image/.test(recorded?.text ?? '') ? API.manyImagesSide : API.imageSide;
    for (const block of isRefused ? surplus : []) {
      yield error(
        block.line,
        `the API takes ${API.images} images a request, and this is among the oldest`,
        placeholder(block, 'there were too many'),
      );
    }
    for (const block of all.slice(isRefused ? surplus.length : 0)) {
      const problem = problemOf(block, maxSide);
      if (problem) yield problem;
    }
    if (surplus.length && !isRefused)
      yield note(
        surplus[0]?.line,
        `${all.length} images; the API takes ${API.images}, so the client leaves out the oldest`,
      );
  },
};
