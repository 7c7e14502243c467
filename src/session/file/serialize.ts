import { Flaw } from '../record/line.ts';
import type { Session } from '../resume/session.ts';
import { chunksOf, type Range } from './source.ts';

const BATCH_BYTES = 1024 * 1024;
/** Converting an export writes thousands of files, and a fresh buffer for each piles up faster than it is freed. */
const spareBatches: Buffer[] = [];
const LINE_ENDS = Flaw.carriageReturn | Flaw.unterminated | Flaw.byteOrderMark;

/** Stretches of the file to copy as they are, and the text of lines that cdce wrote. */
function* partsOf({ skipped, lines }: Session): Generator<Range | string> {
  let run: Range | undefined = skipped?.edited ?? skipped;
  let isOpen = false;
  for (const { body, flaws } of lines) {
    const isInFile = 'source' in body;
    const range = isInFile && !(flaws & LINE_ENDS) ? { ...body, end: body.end + 1 } : undefined;
    if (range && run?.source === range.source && run.end === range.start) {
      run = { ...run, end: range.end };
      continue;
    }
    if (run) yield run;
    if (isOpen) yield '\n';
    run = range;
    isOpen = Boolean(flaws & Flaw.unterminated);
    if (range) continue;
    if (flaws & Flaw.byteOrderMark) yield '\ufeff';
    yield isInFile ? body : (body.json ?? JSON.stringify(body.record));
    yield (flaws & Flaw.carriageReturn ? '\r' : '') + (isOpen ? '' : '\n');
  }
  if (run) yield run;
}

/** The parts as bytes, in batches that share one buffer: each is valid until the next is asked for. */
export function* inBatches(parts: Iterable<Range | string>): Generator<Buffer> {
  const batch = spareBatches.pop() ?? Buffer.allocUnsafeSlow(BATCH_BYTES);
  let used = 0;
  for (const part of parts) {
    const isText = typeof part === 'string';
    const most = isText ? part.length * 3 : part.end - part.start;
    if (used && used + most > batch.length) {
      yield batch.subarray(0, used);
      used = 0;
    }
    if (most > batch.length) yield* isText ? [Buffer.from(part)] : chunksOf(part);
    else if (isText) used += batch.write(part, used);
    else {
      part.source.fill(batch.subarray(used, used + most), part.start);
      used += most;
    }
  }
  if (used) yield batch.subarray(0, used);
  spareBatches.push(batch);
}

export const serialize = (session: Session) => inBatches(partsOf(session));

export const toBuffer = (session: Session) =>
  Buffer.concat(Array.from(serialize(session), (chunk) => Buffer.from(chunk)));
