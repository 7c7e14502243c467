import type { Patch } from '../text/spans.ts';
import { countUpTo, type Span } from '../text/spans.ts';
import { bufferSource, type Range, readRange, type Source } from './source.ts';

/** A run of patches, each as three varints: the bytes kept before it, the bytes it replaces, and which text it has. */
interface Run {
  packed: string;
  /** Where the patch before it ends in the original. */
  from: number;
}

const RUN_LENGTH = 64;
const [SHORT_GAP, READ_AHEAD] = [512, 32 * 1024];

function pack(number: number, into: number[]): void {
  let rest = number;
  for (; rest > 127; rest = Math.floor(rest / 128)) into.push(128 + (rest % 128));
  into.push(rest);
}

/**
 * A file as it reads with patches, which are in order and apart. No copy of it is made, and a patch takes about three
 * bytes, as a scrub can have millions.
 */
export class Patched implements Source {
  readonly size: number;
  readonly count: number = 0;
  readonly texts: string[];
  readonly #runs: Run[];
  /** Where each run starts, here and in the original. */
  readonly #starts: number[];
  readonly #oldStarts: number[];

  constructor(
    private readonly original: Source,
    patches: Iterable<Patch>,
  ) {
    const [texts, bytes] = [new Map<string, number>(), [] as number[]];
    const [runs, starts, oldStarts]: [Run[], number[], number[]] = [[], [], []];
    let [growth, reached, from] = [0, 0, 0];
    const closeRun = () => bytes.length && runs.push({ packed: String.fromCharCode(...bytes.splice(0)), from });
    for (const { start, end, text } of patches) {
      if (this.count++ % RUN_LENGTH === 0) {
        closeRun();
        from = reached;
        starts.push(start + growth);
        oldStarts.push(start);
      }
      if (!texts.has(text)) texts.set(text, texts.size);
      for (const number of [start - reached, end - start, texts.get(text) as number]) pack(number, bytes);
      growth += text.length - (end - start);
      reached = end;
    }
    closeRun();
    // A copy has no room to grow, which counts where every line of a session has its own.
    [this.#runs, this.#starts, this.#oldStarts] = [runs.slice(), starts.slice(), oldStarts.slice()];
    this.texts = [...texts.keys()];
    this.size = original.size + growth;
  }

  /** The patches from the run on that holds `position`, each with its `place` here. */
  *#patchesAt(position: number, starts: readonly number[]): Generator<Patch & { place: number }> {
    const first = Math.max(0, countUpTo(starts, position) - 1);
    let growth = (this.#starts[first] ?? 0) - (this.#oldStarts[first] ?? 0);
    for (let nth = first; nth < this.#runs.length; nth++) {
      const { packed, from } = this.#runs[nth] as Run;
      let [at, end] = [0, from];
      const next = () => {
        let [number, unit] = [0, 1];
        for (; packed.charCodeAt(at) > 127; unit *= 128) number += (packed.charCodeAt(at++) - 128) * unit;
        return number + packed.charCodeAt(at++) * unit;
      };
      while (at < packed.length) {
        const start = end + next();
        end = start + next();
        const text = this.texts[next()] as string;
        yield { start, end, text, place: start + growth };
        growth += text.length - (end - start);
      }
    }
  }

  /** Whether a patch starts in this span of the original. */
  touches(span: Span): boolean {
    for (const { start } of this.#patchesAt(span.start, this.#oldStarts))
      if (start >= span.start) return start < span.end;
    return false;
  }

  /** Where the first `size` bytes of the original end here. */
  sizeOf(size: number): number {
    let result = size;
    for (const { start, end, text, place } of this.#patchesAt(size - 1, this.#oldStarts)) {
      if (start >= size) break;
      result = place + text.length + Math.max(0, size - end);
    }
    return result;
  }

  fill(target: Buffer, position: number): void {
    const stop = position + target.length;
    /** How far the target is filled, and how far the original is ahead there. */
    let [at, shift] = [position, 0];
    let [ahead, aheadStart]: [Buffer | undefined, number] = [undefined, 0];
    const copyUpTo = (end: number, isLast: boolean) => {
      const [from, length] = [at + shift, end - at];
      if (length <= 0) return;
      const isRead = ahead && from + length <= aheadStart + ahead.length;
      // One read serves all the short gaps that follow.
      if (!isRead && !isLast && length < SHORT_GAP && this.count > 2)
        [ahead, aheadStart] = [readRange({ source: this.original, start: from, end: from + READ_AHEAD }), from];
      if (ahead && from + length <= aheadStart + ahead.length)
        ahead.copy(target, at - position, from - aheadStart, from - aheadStart + length);
      else this.original.fill(target.subarray(at - position, end - position), from);
      at = end;
    };
    for (const { end, text, place } of this.#patchesAt(position, this.#starts)) {
      if (place >= stop) break;
      copyUpTo(place, false);
      if (at < place + text.length) at += target.write(text.slice(at - place), at - position, 'latin1');
      shift = end - place - text.length;
    }
    copyUpTo(stop, true);
  }
}

/** In a shorter line, the bytes saved weigh less than the bookkeeping. */
const LEAST_PATCHED = 512;

/** A line of its own, followed by its LF. */
export function textRange(text: string): Range {
  const source = bufferSource(Buffer.from(`${text}\n`));
  return { source, start: 0, end: source.size - 1 };
}

/** The one patch that turns `old` into `text`. */
export function patchBetween(old: Range, text: string): Patch {
  const [was, now] = [readRange(old), Buffer.from(text)];
  const most = Math.min(was.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && was[head] === now[head]) head++;
  while (head + tail < most && was[was.length - 1 - tail] === now[now.length - 1 - tail]) tail++;
  return { start: old.start + head, end: old.end - tail, text: now.toString('latin1', head, now.length - tail) };
}

/** As `textRange`, for a line that replaces `old`. Only what differs is held, so that memory does not grow with the bytes rewritten. */
export function patchedRange(old: Range, text: string): Range {
  if (text.length < LEAST_PATCHED) return textRange(text);
  const source = new Patched(old.source, [
    patchBetween(old, text),
    { start: old.end, end: old.source.size, text: '\n' },
  ]);
  return { source, start: old.start, end: source.size - 1 };
}
