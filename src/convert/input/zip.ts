import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import yauzl from 'yauzl';
import { INPUT, MIB } from '../../session/limits.ts';
import { Refusal } from '../../session/refusal.ts';
import type { Member } from './member.ts';

/** An entry this small cannot do harm, however well it compresses. */
const HARMLESS_BYTES = 16 * MIB;

const damaged = (error: unknown) =>
  error instanceof Refusal
    ? error
    : new Refusal(
        `the zip file is damaged or cut off (${error instanceof Error ? error.message : error}); download it again`,
      );

async function* readEntry(zip: yauzl.ZipFile, entry: yauzl.Entry): AsyncGenerator<Buffer> {
  if (entry.isEncrypted()) throw new Refusal('the zip file has a password; unpack it first');
  // yauzl holds the stream to the declared size, so this bounds what is really inflated.
  if (entry.uncompressedSize > Math.max(HARMLESS_BYTES, entry.compressedSize * INPUT.zipExpansion)) {
    throw new Refusal(
      `a zip entry expands more than ${INPUT.zipExpansion} times, which is cdce's limit; unpack it first if you trust it`,
    );
  }
  try {
    let sum = 0;
    const stream = await promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip))(entry);
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      sum = crc32(chunk, sum);
      yield chunk;
    }
    if (sum !== entry.crc32) throw new Error('its checksum is wrong');
  } catch (error) {
    throw damaged(error);
  }
}

/** Lists a zip file. Nothing is unpacked to disk, so the names inside lead nowhere. */
export async function openZip(source: string | Buffer): Promise<{ members: Member[]; close(): void }> {
  const options = { autoClose: false, decodeStrings: false };
  const members: Member[] = [];
  return new Promise((resolve, reject) => {
    const onOpen = (error: Error | null, zip: yauzl.ZipFile) => {
      if (error) return reject(damaged(error));
      zip.on('entry', (entry: yauzl.Entry) => {
        const name = String(entry.fileName).replaceAll('\\', '/');
        if (!name.endsWith('/'))
          members.push({ name, size: entry.uncompressedSize, read: () => readEntry(zip, entry) });
      });
      zip.on('end', () => resolve({ members, close: () => zip.close() }));
      zip.on('error', (cause) => {
        zip.close();
        reject(damaged(cause));
      });
    };
    if (typeof source === 'string') yauzl.open(source, options, onOpen);
    else yauzl.fromBuffer(source, options, onOpen);
  });
}
