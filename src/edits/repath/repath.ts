import type { Edit } from '../../engine/step.ts';
import { nowhere, type Placing } from '../../session/folders.ts';
import { mapStrings } from '../../session/json.ts';
import { isThinking } from '../../session/record/api-blocks.ts';
import type { Line } from '../../session/record/line.ts';
import { type Patch, withPatches } from '../../session/text/spans.ts';
import { FolderFields, lineAround } from './folder-fields.ts';
import type { SidePaths } from './side-paths.ts';

const THINKING = /"type"\s*:\s*"(?:redacted_)?thinking"/;
const SLICE_BYTES = 64 * 1024;
/** A project may have thousands of small files, and a fresh buffer for each piles up faster than it is freed. */
const spareBatches: Buffer[] = [];

/** Cuts chunks at line ends, into texts that are small enough for the garbage collector to free at once. */
function* linesAsBytes(chunks: Iterable<Buffer>): Generator<string> {
  let begun = '';
  for (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += SLICE_BYTES) {
      const text = chunk.toString('latin1', start, start + SLICE_BYTES);
      const whole = text.lastIndexOf('\n') + 1;
      if (whole) yield begun + text.slice(0, whole);
      begun = (whole ? '' : begun) + text.slice(whole);
    }
  }
  if (begun) yield begun;
}

/** Makes a session's lines speak of its new place. It changes paths alone, a few lines at a time. */
export class Repathing {
  /** How many lines `rewrite` has changed, and the number of the first. */
  readonly changed = { lines: 0, first: 0 };
  readonly #folderFields: FolderFields;

  constructor(
    { placeOf, placeOfEdited }: { placeOf: Placing; placeOfEdited?: Placing },
    readonly paths: SidePaths,
    private readonly isText = false,
  ) {
    this.#folderFields = new FolderFields(placeOf, placeOfEdited);
  }

  /** For a transcript, whose paths are not escaped and which has no fields. */
  forText(): Repathing {
    return new Repathing({ placeOf: nowhere }, this.paths, true);
  }

  /** Thinking is signed, and so keeps its words. */
  *#sidePaths(bytes: string): Generator<Patch> {
    if (this.isText) return yield* this.paths.inText(bytes);
    let [start, end, isSigned] = [0, 0, false];
    for (const splice of this.paths.inJson(bytes)) {
      if (splice.start >= end) {
        [start, end] = lineAround(bytes, splice.start);
        isSigned = THINKING.test(bytes.slice(start, end));
      }
      if (!isSigned) yield splice;
    }
  }

  /** Whether anything changes, and whether signed thinking may follow a change to what is sent. */
  survey(chunks: Iterable<Buffer>): { changes: boolean; endangersThinking: boolean } {
    let [hasFields, hasPaths, thinks] = [false, false, false];
    for (const bytes of linesAsBytes(chunks)) {
      hasFields ||= [...this.#folderFields.patchesIn(bytes)].length > 0;
      hasPaths ||= !this.#sidePaths(bytes).next().done;
      thinks ||= THINKING.test(bytes);
      if (hasPaths && thinks) break;
    }
    return { changes: hasFields || hasPaths, endangersThinking: hasPaths && thinks };
  }

  /** The new bytes, in batches that share one buffer: each is valid until the next is asked for. */
  *rewrite(chunks: Iterable<Buffer>): Generator<Buffer> {
    const batch = spareBatches.pop() ?? Buffer.allocUnsafe(SLICE_BYTES);
    let [used, line] = [0, 1];
    for (const bytes of linesAsBytes(chunks)) {
      const patches = [...this.#folderFields.patchesIn(bytes), ...this.#sidePaths(bytes)].sort(
        (a, b) => a.start - b.start,
      );
      let lineEnd = -1;
      for (const { start } of patches) {
        if (start < lineEnd) continue;
        [, lineEnd] = lineAround(bytes, start);
        this.changed.lines++;
        this.changed.first ||= line + bytes.slice(0, start).split('\n').length - 1;
      }
      if (!this.changed.first) line += bytes.split('\n').length - 1;
      for (const part of withPatches(bytes, patches)) {
        for (let done = 0; done < part.length; ) {
          const written = batch.write(part.slice(done, done + SLICE_BYTES), used, 'latin1');
          [done, used] = [done + written, (used + written) % SLICE_BYTES];
          if (!used) yield batch;
        }
      }
    }
    yield batch.subarray(0, used);
    spareBatches.push(batch);
  }
}

/** Rewrites the first path that the model is sent, which has the engine deal with all that was signed after it. */
export const firstSentPathEdit = (paths: SidePaths): Edit => ({
  id: 'move',
  *plan({ sent }) {
    const changes = (line: Line) => {
      if (line.blocks.some(isThinking) || paths.inJson(line.text).next().done) return false;
      const { message, attachment } = line.peek();
      return !paths.inJson(JSON.stringify(message ?? attachment ?? '')).next().done;
    };
    const line = sent
      .slice(
        0,
        Math.max(
          0,
          sent.findLastIndex(({ blocks }) => blocks.some(isThinking)),
        ),
      )
      .find(changes);
    if (!line) return;
    yield {
      line,
      message: 'the model is sent a path into the old folder',
      action: 'point it at the new one',
      apply(draft) {
        draft.release([line], 'a path in it leads to the new folder');
        draft.update(line, (record) => Object.assign(record, mapStrings(record, paths.rewrite)));
      },
    };
  },
});
