import { bufferSource, type Range, readRange, type Source } from './source.ts';

/** Below this, the bytes saved weigh less than the bookkeeping. */
const LEAST_SHARED = 256;

export function textRange(text: string): Range {
  const source = bufferSource(Buffer.from(`${text}\n`));
  return { source, start: 0, end: source.size - 1 };
}

/** A line, with its LF, that is another with its middle changed. */
class Patched implements Source {
  readonly size: number;

  constructor(
    readonly old: Range,
    readonly headBytes: number,
    /** As Latin-1, since a small buffer would keep alive the pool that it was cut from. */
    readonly middle: string,
    readonly tailBytes: number,
  ) {
    this.size = headBytes + middle.length + tailBytes + 1;
  }

  fill(target: Buffer, position: number): void {
    const { old, headBytes, middle, tailBytes } = this;
    const part = (start: number, length: number, fill: (piece: Buffer, offset: number) => void) => {
      const [from, to] = [Math.max(start, position), Math.min(start + length, position + target.length)];
      if (from < to) fill(target.subarray(from - position, to - position), from - start);
    };
    part(0, headBytes, (piece, offset) => old.source.fill(piece, old.start + offset));
    part(headBytes, middle.length, (piece, offset) => piece.write(middle.slice(offset), 'latin1'));
    part(headBytes + middle.length, tailBytes, (piece, offset) => old.source.fill(piece, old.end - tailBytes + offset));
    part(this.size - 1, 1, (piece) => piece.write('\n'));
  }
}

/** The text of a line that replaces `old`. Only what differs is held, so that memory does not grow with the bytes rewritten. */
export function patched(old: Range, text: string): Range {
  if (text.length < LEAST_SHARED) return textRange(text);
  const [was, now] = [readRange(old), Buffer.from(text)];
  const most = Math.min(was.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && was[head] === now[head]) head++;
  while (head + tail < most && was[was.length - 1 - tail] === now[now.length - 1 - tail]) tail++;
  const source = new Patched(old, head, now.toString('latin1', head, now.length - tail), tail);
  return { source, start: 0, end: now.length };
}
