import { base64Length, decodeBase64, inspectMedia, isPlainText, PDF } from '../../session/record/media.ts';
import { blankImage } from './blank-images.ts';
import { blankPdf } from './blank-pdf.ts';
import type { Filler } from './filler.ts';

const DATA_URL = /^data:[\w/+.-]{0,60};base64,/;

/** Makes blank pictures and PDFs that have the faults of the real ones. */
export class Blanks {
  readonly #pages = new Map<string, number | undefined>();
  readonly #uncounted = new Map<string, Buffer>();

  constructor(readonly filler: Filler) {}

  /** Undefined where the text is not base64. */
  of(data: string): string | undefined {
    const bytes = decodeBase64(data);
    const media = inspectMedia(bytes);
    const isUrl = DATA_URL.test(data);
    const isClean = data.length === base64Length(bytes) && !/[^A-Za-z0-9+/=]/.test(data);
    if (!bytes.length || !(media.type || isUrl || isClean)) return undefined;
    // Tells one blank from another, as the originals were.
    const tag = this.filler.digest('media', bytes).toString('hex', 0, 8);
    let blank: Buffer;
    if (media.type === PDF) {
      if (!this.#pages.has(tag)) this.#uncounted.set(tag, bytes);
      blank = blankPdf(media, this.#pages.get(tag), bytes.length, tag);
    } else if (media.type) blank = blankImage(media, bytes.length, tag);
    else blank = Buffer.alloc(bytes.length, isPlainText(bytes) ? tag : `\0${tag}`);
    const base64 = blank.toString('base64');
    if (isUrl) return `data:${media.type ?? ''};base64,${base64}`;
    if (isClean) return base64;
    return base64.endsWith('=') && !/\s/.test(data) ? base64.replace(/=+$/, '') : `${base64}\n`;
  }

  /** The result of `mask`, which is run again if it met a PDF, since counting pages cannot be done on the spot. */
  async settled<T>(mask: () => T): Promise<T> {
    const first = mask();
    if (!this.#uncounted.size) return first;
    const { countPages } = await import('../../session/record/pdf-pages.ts');
    for (const [tag, bytes] of this.#uncounted) this.#pages.set(tag, await countPages(bytes));
    this.#uncounted.clear();
    return mask();
  }
}
