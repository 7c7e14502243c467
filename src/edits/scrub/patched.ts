import type { Source } from '../../session/file/source.ts';
import { countUpTo, type Span } from '../../session/secrets/escapes.ts';

export interface Patch extends Span {
  /** ASCII, which takes the place of those bytes. */
  text: string;
}

/** A file as it reads with patches, which are in order and apart. No copy of it is made. */
export class Patched implements Source {
  readonly size: number;
  /** Where each patch starts, here and in the original. */
  readonly starts: number[] = [];
  readonly oldStarts: number[];

  constructor(
    private readonly original: Source,
    private readonly patches: readonly Patch[],
  ) {
    let growth = 0;
    for (const { start, end, text } of patches) {
      this.starts.push(start + growth);
      growth += text.length - (end - start);
    }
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
