import { countUpTo, type Span } from '../secrets/escapes.ts';
import { bufferSource, type Range, readRange, type Source } from './source.ts';

export interface Patch extends Span {
  /** What takes the place of those bytes, as Latin-1: a small buffer would keep alive the pool that it was cut from. */
  text: string;
}

/** A file as it reads with patches, which are in order and apart. No copy of it is made. */
export class Patched implements Source {
  readonly size: number;
  /** Where each patch starts, here and in the original. */
  readonly starts: number[];
  readonly oldStarts: number[];

  constructor(
    private readonly original: Source,
    private readonly patches: readonly Patch[],
  ) {
    let growth = 0;
    this.starts = patches.map(({ start, end, text }) => {
      const place = start + growth;
      growth += text.length - (end - start);
      return place;
    });
    this.oldStarts = patches.map(({ start }) => start);
    this.size = original.size + growth;
  }

  /** Where the first `size` bytes of the original end here. */
  sizeOf(size: number): number {
    const at = countUpTo(this.oldStarts, size - 1) - 1;
    const patch = this.patches[at];
    return patch ? (this.starts[at] as number) + patch.text.length + Math.max(0, size - patch.end) : size;
  }

  fill(target: Buffer, position: number): void {
    for (let done = 0; done < target.length; ) {
      const at = countUpTo(this.starts, position + done) - 1;
      const { text = '', end = 0 } = this.patches[at] ?? {};
      const into = position + done - (this.starts[at] ?? 0);
      if (into < text.length) done += target.write(text.slice(into), done, 'latin1');
      else {
        const stop = Math.min(target.length, (this.starts[at + 1] ?? this.size) - position);
        this.original.fill(target.subarray(done, stop), end + into - text.length);
        done = stop;
      }
    }
  }
}

/** In a shorter line, the bytes saved weigh less than the bookkeeping. */
const LEAST_PATCHED = 512;

/** A line of its own, followed by its LF. */
export function textRange(text: string): Range {
  const source = bufferSource(Buffer.from(`${text}\n`));
  return { source, start: 0, end: source.size - 1 };
}

/** The same for a line that replaces `old`. Only what differs is held, so that memory does not grow with the bytes rewritten. */
export function patchedRange(old: Range, text: string): Range {
  if (text.length < LEAST_PATCHED) return textRange(text);
  const [was, now] = [readRange(old), Buffer.from(text)];
  const most = Math.min(was.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && was[head] === now[head]) head++;
  while (head + tail < most && was[was.length - 1 - tail] === now[now.length - 1 - tail]) tail++;
  const source = new Patched(old.source, [
    { start: old.start + head, end: old.end - tail, text: now.toString('latin1', head, now.length - tail) },
    { start: old.end, end: old.source.size, text: '\n' },
  ]);
  return { source, start: old.start, end: old.start + now.length };
}
