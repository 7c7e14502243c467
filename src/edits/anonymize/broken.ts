import { runsOf } from '../../checks/lines/broken-lines.ts';
import { isOneObject } from '../../session/file/salvage/extent.ts';
import { rejoinedSlots, type Slot, utf16In } from '../../session/file/salvage/salvage.ts';
import { type Range, readRange } from '../../session/file/source.ts';
import type { Line } from '../../session/record/line.ts';
import { asBytes, fromBytes } from '../../session/text/bytes.ts';
import type { Masker } from './mask.ts';

/** Line ends, NUL runs and byte-order marks. They are the damage, and stay in their places. */
const GAP = /(\r*\n|\0+|\xef\xbb\xbf)/;
/** Torn text is read line by line, unless it is indented JSON. A few NUL bytes are what wide encodings put between letters. */
const LINE_BREAK = /(\r*\n(?![ \t]+["{}[\]])|\0{8,}|\xef\xbb\xbf)/;
const CONFLICT_MARKER = /^((?:<{7}|={7}|\|{7}|>{7})(?: |$))(.*)/s;
const MOST_SIBLINGS = 50;
/** Anything shorter is found in some record by chance. */
const LEAST_MATCH = 8;

/** Text in one encoding, as UTF-8 bytes. */
interface Part {
  text: string;
  encode(text: string): Buffer;
  /** The whole records that a torn one in it may be a part of. */
  neighbours: (Line | undefined)[];
}

const bytesOf = (text: string) => Buffer.from(text, 'latin1');
const rangeOf = ({ body }: Line) => body as Range;
const withoutGaps = (text: string) =>
  text
    .split(GAP)
    .filter((_, at) => at % 2 === 0)
    .join('');

function partsOf(range: Range, neighbours: Part['neighbours']): Part[] {
  const parts: Part[] = [];
  let text = readRange(range).toString('latin1');
  for (let wide = utf16In(text); wide; wide = utf16In(text)) {
    const { from, to, words, isBigEndian } = wide;
    // Some characters hold the byte of a line end, and the lines that follow must keep their numbers.
    const falseEnds = '\n'.repeat(text.slice(from, to).split('\n').length - words.split('\n').length);
    const encode = (masked: string) => {
      const bytes = Buffer.from(fromBytes(masked) + falseEnds, 'utf16le');
      return isBigEndian ? bytes.swap16() : bytes;
    };
    parts.push(
      { text: text.slice(0, from), encode: bytesOf, neighbours },
      { text: asBytes(words), encode, neighbours },
    );
    text = text.slice(to);
  }
  return [...parts, { text, encode: bytesOf, neighbours }];
}

/** Deals a masked text out over the fragments that it was joined from, around their gaps. */
function dealt(masked: string, fragments: readonly string[]): string[] {
  const pieces = fragments.map((fragment) => fragment.split(GAP));
  let left = pieces.flatMap((each) => each.filter((piece, at) => piece && at % 2 === 0)).length;
  let from = 0;
  const next = (length: number) => {
    from += length;
    return masked.slice(from - length, --left ? from : undefined);
  };
  return pieces.map((each) => each.map((piece, at) => (at % 2 || !piece ? piece : next(piece.length))).join(''));
}

/** Masks broken lines as salvage reads them, so that what could be joined again, or was written twice, still is. */
class BrokenText {
  /** The masked stretches of each slot, by where they start in it. */
  readonly #done = new Map<Slot, [from: number, masked: string][]>();
  /** The text of each record that salvage restores, without its gaps. */
  readonly #records = new Map<Slot, string>();
  readonly #byParent = new Map<string, Line[]>();
  /** The last whole record that a torn line was found in. Many lines in a row can be. */
  #twin: { text: string; masked: string } | undefined;

  constructor(
    readonly masker: Masker,
    lines: readonly Line[],
  ) {
    for (const line of lines)
      if (line.isLink && !this.#byParent.get(String(line.parent))?.push(line))
        this.#byParent.set(String(line.parent), [line]);
  }

  masked(parts: readonly Part[]): Buffer[] {
    const byPart = rejoinedSlots(parts.map(({ text }) => text));
    for (const slot of byPart.flat()) if (slot.pieces?.length) this.#maskRecord(slot);
    return parts.map(({ text, encode, neighbours }, nth) => {
      const slots = byPart[nth] ?? [];
      const around = neighbours.flatMap((line) =>
        line && slots.some(({ pieces }) => !pieces) ? asBytes(line.text) : [],
      );
      let [result, from] = ['', 0];
      for (const [at, slot] of slots.entries()) {
        const start = text.indexOf(slot.text, from);
        const near = slots.slice(Math.max(0, at - 2), at + 3).flatMap((other) => this.#records.get(other) ?? []);
        const done = this.#done.get(slot)?.sort(([a], [b]) => a - b);
        result += this.#torn(text.slice(from, start), []);
        result += done?.map(([, masked]) => masked).join('') ?? this.#torn(slot.text, [...near, ...around]);
        from = start + slot.text.length;
      }
      return encode(result + this.#torn(text.slice(from), []));
    });
  }

  #maskRecord(slot: Slot) {
    const spans = slot.spans ?? [{ slot, from: 0, to: slot.text.length }];
    const fragments = spans.map(({ slot, from, to }) => slot.text.slice(from, to));
    const isValid = !slot.spans && isOneObject(slot.text);
    const record = isValid ? slot.text : withoutGaps(fragments.join(''));
    const masked = this.#maskedRecord(record);
    const results = isValid ? [masked] : dealt(masked, fragments);
    this.#records.set(slot, record);
    for (const [at, { slot, from }] of spans.entries())
      this.#done.set(slot, [...(this.#done.get(slot) ?? []), [from, results[at] ?? '']]);
  }

  #maskedRecord(record: string): string {
    return isOneObject(record.trim()) ? this.masker.whole(record) : this.masker.broken(record);
  }

  #torn(text: string, records: readonly string[]): string {
    return text
      .split(LINE_BREAK)
      .map((line, at) => (at % 2 || !/[^ \t\r\0]/.test(line) ? line : this.#tornLine(line, records)))
      .join('');
  }

  #tornLine(line: string, records: readonly string[]): string {
    const [, marker, label = ''] = CONFLICT_MARKER.exec(line) ?? [];
    if (marker) return marker + this.masker.replacer.filler.noise(label);
    const flat = withoutGaps(line);
    const parent = /^\{"parentUuid":"?([\w-]+)/.exec(flat)?.[1] ?? '';
    const siblings = this.#byParent.get(parent)?.slice(0, MOST_SIBLINGS) ?? [];
    const twin = [...records, ...siblings.map(({ text }) => asBytes(text))].find((record) =>
      flat.length < LEAST_MATCH ? record.startsWith(flat) : record.includes(flat),
    );
    if (!twin) return dealt(this.masker.broken(flat), [line]).join('');
    const start = twin.indexOf(flat);
    if (this.#twin?.text !== twin) this.#twin = { text: twin, masked: this.#maskedRecord(twin) };
    return dealt(this.#twin.masked.slice(start, start + flat.length), [line]).join('');
  }
}

/** Each stretch of a file that is not whole records, with its masked bytes. */
export function maskBroken(lines: readonly Line[], masker: Masker): { range: Range; bytes: Buffer }[] {
  const runs = runsOf(lines).map(({ lines: own, index, before, after }) => {
    const [first, last] = [own[0], own.at(-1) ?? own[0]];
    const range = { ...rangeOf(first), end: rangeOf(last).end };
    const beside = [lines[index - 1], lines[index + own.length]].filter((line) => line?.type && !line.isLink);
    return { range, parts: partsOf(range, [after, before, ...beside]) };
  });
  const masked = new BrokenText(masker, lines).masked(runs.flatMap(({ parts }) => parts)).values();
  return runs.map(({ range, parts }) => ({
    range,
    bytes: Buffer.concat(parts.map(() => masked.next().value as Buffer)),
  }));
}
