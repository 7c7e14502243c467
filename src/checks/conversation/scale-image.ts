import { API, INPUT } from '../../session/limits.ts';
import { base64Length, mediaBlock } from '../../session/record/media.ts';
import { Refusal } from '../../session/refusal.ts';

const SMALLEST_SIDE = 200;

/** Loaded on first use: it takes longer to start than most commands take to finish. */
async function loadSharp() {
  try {
    return (await import('sharp')).default;
  } catch {
    throw new Refusal(
      'an image has to be scaled, but the sharp package does not load; reinstall cdce. Nothing was written',
    );
  }
}

/** The image as a block that the API takes, at most `maxBase64` long; undefined where it cannot be decoded. */
export async function scaleImage(
  bytes: Buffer,
  maxBase64: number = API.imageBase64Bytes,
  maxSide: number = API.manyImagesSide,
) {
  const sharp = await loadSharp();
  try {
    // What is left of a cut-off image is still worth showing.
    const input = sharp(bytes, { failOn: 'none', limitInputPixels: false }).autoOrient();
    const { format, width, height } = await input.metadata();
    // SVG can name other files; it is kept as text instead.
    if (format === 'svg') return undefined;
    if (width * height > INPUT.imagePixels)
      throw new Refusal(
        `an image has more than ${INPUT.imagePixels / 1e6} million pixels, which is cdce's limit. Nothing was written`,
      );
    for (
      let side = Math.min(API.manyImagesSide, maxSide, Math.max(width, height, SMALLEST_SIDE));
      side >= SMALLEST_SIDE;
      side = Math.floor(side * 0.7)
    ) {
      const scaled = input.clone().resize(side, side, { fit: 'inside', withoutEnlargement: true });
      // Lossless first, since most images in a session are screenshots of text.
      const encoders = [
        ...(format === 'jpeg' ? [] : [['image/png', scaled.clone().png()] as const]),
        ['image/jpeg', scaled.clone().flatten({ background: '#fff' }).jpeg({ quality: 85 })] as const,
      ];
      for (const [type, encoder] of encoders) {
        const output = await encoder.toBuffer();
        if (base64Length(output) <= maxBase64) return mediaBlock(type, output);
      }
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
  }
  return undefined;
}
