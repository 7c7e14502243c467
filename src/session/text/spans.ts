export interface Span {
  start: number;
  end: number;
}

export interface Patch extends Span {
  /** What takes the span's place. Bytes are held as Latin-1: a small buffer would keep alive the pool that it was cut from. */
  text: string;
}

/** How many of the sorted numbers are at most `limit`. */
export function countUpTo(sorted: readonly number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** In order, with those that overlap made one, under the name of the first. */
export function merged<Found extends Span>(spans: readonly Found[]): Found[] {
  const apart: Found[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = apart.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else apart.push({ ...span });
  }
  return apart;
}

/** The text in parts, with the patches made. Of two that overlap, the first counts. */
export function* withPatches(text: string, patches: readonly Patch[]): Generator<string> {
  let done = 0;
  for (const patch of patches) {
    if (patch.start < done) continue;
    yield* [text.slice(done, patch.start), patch.text];
    done = patch.end;
  }
  yield text.slice(done);
}

export const patchedText = (text: string, patches: readonly Patch[]) => [...withPatches(text, patches)].join('');
