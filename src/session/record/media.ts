import { isUtf8 } from 'node:buffer';
import { crc32 } from 'node:zlib';
import { imageMeta } from 'image-meta';
import { imageTokens, PDF_PAGE_TOKENS } from './tokens.ts';

/** What the bytes of an image or document are, whatever their label says. */
export interface Media {
  /** Set only for the types that the API takes. */
  type: string | undefined;
  width: number;
  height: number;
  damaged: boolean;
  encrypted: boolean;
  tokens: number;
}

export const PDF = 'application/pdf';
const UNKNOWN: Media = { type: undefined, width: 0, height: 0, damaged: false, encrypted: false, tokens: 0 };

function pngIsWhole(bytes: Buffer): boolean {
  for (let at = 8; at + 12 <= bytes.length; ) {
    const end = at + 8 + bytes.readUInt32BE(at);
    if (end + 4 > bytes.length || crc32(bytes.subarray(at + 4, end)) !== bytes.readUInt32BE(end)) return false;
    if (bytes.toString('latin1', at + 4, at + 8) === 'IEND') return true;
    at = end + 4;
  }
  return false;
}

const IMAGE_FORMATS: Record<string, { type: string; isWhole(bytes: Buffer): boolean }> = {
  png: { type: 'image/png', isWhole: pngIsWhole },
  // Cameras append data after the end marker, so it need only follow the first scan.
  jpg: {
    type: 'image/jpeg',
    isWhole: (bytes) => bytes.lastIndexOf('ffd9', undefined, 'hex') > bytes.indexOf('ffda', 0, 'hex'),
  },
  gif: { type: 'image/gif', isWhole: (bytes) => bytes.subarray(-16).includes(0x3b) },
  webp: { type: 'image/webp', isWhole: (bytes) => bytes.readUInt32LE(4) + 8 <= bytes.length },
};

function inspectPdf(bytes: Buffer): Media {
  const text = bytes.toString('latin1');
  // For the estimate alone: pages in a compressed stream do not show here, so the size stands in for them.
  const pages = text.match(/\/Type\s*\/Page\b/g)?.length ?? Math.ceil(bytes.length / 50_000);
  return {
    ...UNKNOWN,
    type: PDF,
    damaged: !text.includes('%%EOF'),
    encrypted: /\/Encrypt\s*(\d+\s+\d+\s+R|<<)/.test(text),
    tokens: PDF_PAGE_TOKENS * pages,
  };
}

export function inspectMedia(bytes: Buffer): Media {
  if (bytes.toString('latin1', 0, 5) === '%PDF-') return inspectPdf(bytes);
  try {
    const { type = '', width, height } = imageMeta(bytes);
    const format = IMAGE_FORMATS[type];
    if (!format) return UNKNOWN;
    const damaged = !(width > 0 && height > 0 && format.isWhole(bytes));
    return { ...UNKNOWN, type: format.type, width, height, damaged, tokens: imageTokens(width, height) || 0 };
  } catch {
    return UNKNOWN;
  }
}

/** Decodes leniently: a `data:` prefix, line breaks and the URL alphabet all turn up in sessions. */
export const decodeBase64 = (data: string) =>
  Buffer.from(data.startsWith('data:') ? data.slice(data.indexOf(',') + 1) : data, 'base64');

export const mediaBlock = (type: string, bytes: Buffer) => ({
  type: type === PDF ? 'document' : 'image',
  source: { type: 'base64', media_type: type, data: bytes.toString('base64') },
});

export const extensionOf = (type: string | undefined) =>
  type === PDF ? 'pdf' : (Object.entries(IMAGE_FORMATS).find(([, format]) => format.type === type)?.[0] ?? 'bin');

export const base64Length = (bytes: Buffer) => 4 * Math.ceil(bytes.length / 3);

export const isPlainText = (bytes: Buffer) => bytes.length > 0 && isUtf8(bytes) && !bytes.includes(0);
