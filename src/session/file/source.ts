/** Bytes that can be read at any position, so that a session never has to fit in memory. */
export interface Source {
  readonly size: number;
  /** Fills `target` from `position` on. The range lies inside the source. */
  fill(target: Buffer, position: number): void;
}

export interface Range {
  readonly source: Source;
  readonly start: number;
  readonly end: number;
}

export const CHUNK_BYTES = 256 * 1024;

export const bufferSource = (bytes: Uint8Array): Source => ({
  size: bytes.length,
  fill: (target, position) => target.set(bytes.subarray(position, position + target.length)),
});

export function readRange({ source, start, end }: Range): Buffer {
  const bytes = Buffer.allocUnsafe(Math.min(end, source.size) - start);
  source.fill(bytes, start);
  return bytes;
}

/** The range in pieces. They share one buffer: each is valid until the next is asked for. */
export function* chunksOf({ source, start, end }: Range): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - start));
  for (let position = start; position < end; position += buffer.length) {
    const chunk = buffer.subarray(0, Math.min(buffer.length, end - position));
    source.fill(chunk, position);
    yield chunk;
  }
}

/** Where `needle` last stands wholly before `end`, or -1. */
export function searchBack(source: Source, needle: string, end: number): number {
  const bytes = Buffer.from(needle);
  const buffer = Buffer.allocUnsafe(Math.min(end, CHUNK_BYTES + bytes.length));
  for (let stop = end; stop > 0; stop -= CHUNK_BYTES) {
    const start = Math.max(0, stop - buffer.length);
    const chunk = buffer.subarray(0, stop - start);
    source.fill(chunk, start);
    // The forward search is several times faster, and most chunks hold no match.
    if (chunk.includes(bytes)) return start + chunk.lastIndexOf(bytes);
  }
  return -1;
}

export function countNewlines(range: Range): number {
  let total = 0;
  for (const chunk of chunksOf(range)) {
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) total++;
  }
  return total;
}
