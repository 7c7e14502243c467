import { crc32 } from 'node:zlib';
import { inBatches } from '../session/file/serialize.ts';
import type { Line } from '../session/record/line.ts';
import { extensionOf } from '../session/record/media.ts';
import { transcriptOf } from '../session/text/markdown.ts';
import type { NamedFile } from './inside.ts';

const addressOf = (type: string, base64: string) =>
  `media/${crc32(base64).toString(16)}-${base64.length}.${extensionOf(type)}`;

const hasMedia = (line: Line) => line.blocks.some((block) => block.media || block.items.some((item) => item.media));

/** A Markdown transcript, and its images and PDFs in `media/` beside it. It holds one message's at a time. */
export function* transcriptFiles(name: string, title: string, lines: readonly Line[]): Generator<NamedFile> {
  const seen = new Set<string>();
  for (const line of lines.filter(hasMedia)) {
    const media: NamedFile[] = [];
    const save = (type: string, base64: string) => {
      const address = addressOf(type, base64);
      if (!seen.has(address)) media.push({ name: address, chunks: [Buffer.from(base64, 'base64')], isDerived: true });
      seen.add(address);
      return address;
    };
    Array.from(transcriptOf(title, [line], save));
    yield* media;
  }
  yield { name, chunks: inBatches(transcriptOf(title, lines, addressOf)), isDerived: true };
}
