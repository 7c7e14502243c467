import path from 'node:path';
import { crc32 } from 'node:zlib';
import { inBatches } from '../session/file/serialize.ts';
import type { Line } from '../session/record/line.ts';
import { extensionOf } from '../session/record/media.ts';
import { transcriptOf } from '../session/text/markdown.ts';
import { writeInside } from './inside.ts';

/** Writes a Markdown transcript under `root`, with its images and PDFs in `media/` beside it. */
export async function writeTranscript(
  root: string,
  name: string,
  title: string,
  lines: readonly Line[],
): Promise<void> {
  const media = new Map<string, string>();
  const save = (type: string, base64: string) => {
    const address = `media/${crc32(base64).toString(16)}-${base64.length}.${extensionOf(type)}`;
    media.set(address, base64);
    return address;
  };
  async function* chunks() {
    for (const batch of inBatches(transcriptOf(title, lines, save))) {
      yield batch;
      for (const [address, base64] of media)
        await writeInside(root, path.posix.join(path.posix.dirname(name), address), [Buffer.from(base64, 'base64')]);
      media.clear();
    }
  }
  await writeInside(root, name, chunks(), true);
}
