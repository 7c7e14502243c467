import { Patched, patchBetween } from '../session/file/patched.ts';
import { linesWith, type Sign } from '../session/file/signs.ts';
import type { Passenger, Skipped } from '../session/file/skim.ts';
import type { Range } from '../session/file/source.ts';
import { addTo } from '../session/groups.ts';
import { parseRecord } from '../session/json.ts';
import type { Block } from '../session/record/block.ts';
import { Line } from '../session/record/line.ts';
import { Session } from '../session/resume/session.ts';
import { asBytes } from '../session/text/bytes.ts';
import type { Patch } from '../session/text/spans.ts';
import { applyDraft } from './apply.ts';
import { Draft } from './draft.ts';
import { erased } from './losses.ts';
import { Relinker } from './relink.ts';
import type { Alteration, Edit } from './step.ts';

/** A change to blocks of one kind. What becomes of a line has to depend on that line alone. */
export interface Stroke {
  message: string;
  action(blocks: number): string;
  find(lines: readonly Line[]): { blocks: Block[]; apply(draft: Draft): unknown };
}

/** What a stroke did in compacted history, with lines by their numbers. */
interface Done {
  stroke: Stroke;
  blocks: number;
  first?: number | undefined;
  stopped: Map<string, number[]>;
}

const BATCH_LINES = 200;
/** How the client starts a line of the chain. */
const PARENT_FIRST = /^(\{"parentUuid":)"([\w-]+)"/;
const PARENT_BYTES = 64;

/**
 * An edit of every line in a file. Compacted history is swept a few lines at a time as it is skimmed, and only patches
 * are kept of it. Make one for each load.
 */
export class Sweep implements Edit, Passenger {
  readonly #done: Done[];
  readonly #relinker = new Relinker(new Session([]));
  /** By where a line starts, whether it goes or only changes. */
  readonly #isRemovedAt = new Map<number, boolean>();
  readonly #patches: Patch[] = [];
  #linesRemoved = 0;

  constructor(
    readonly id: string,
    /** Every line that a stroke changes shows it. */
    private readonly sign: Sign,
    private readonly strokes: readonly Stroke[],
  ) {
    this.#done = strokes.map((stroke) => ({ stroke, blocks: 0, stopped: new Map() }));
  }

  *plan({ lines, skipped }: Session): Generator<Alteration> {
    const history = skipped && this.#patches.length ? this.#edited(skipped) : undefined;
    const lineAt = (number: number) => new Line({ record: {} }, number - (skipped?.lineCount ?? 0));
    for (const done of this.#done) {
      const { stroke } = done;
      const { blocks = 0, first, stopped = [] } = history ? done : {};
      const live = stroke.find(lines);
      if (!blocks && !live.blocks.length) continue;
      const lost = new Map(Array.from(stopped, ([reason, numbers]) => [reason, numbers.map(lineAt)]));
      yield {
        line: first ? lineAt(first) : live.blocks[0]?.line,
        message: stroke.message,
        action: stroke.action(blocks + live.blocks.length),
        ...(lost.size > 0 && { stopped: lost }),
        apply: (draft) => {
          draft.history = history && { skipped: history, removed: this.#relinker.removed };
          live.apply(draft);
        },
      };
    }
  }

  board(history: Range, live: readonly Line[]): Iterable<string> | undefined {
    const batch: Line[] = [];
    for (const line of linesWith(this.sign, history))
      if (batch.push(line) === BATCH_LINES && !this.#survey(batch.splice(0))) return undefined;
    return this.#survey(batch) && !live.some((line) => this.#isTwin(line)) ? this.#relinker.removed.keys() : undefined;
  }

  pass(body: Range, mentions: number, bytes: () => Buffer): boolean {
    const isRemoved = this.#isRemovedAt.get(body.start);
    if (isRemoved) {
      this.#linesRemoved++;
      this.#patches.push({ start: body.start, end: body.end + 1, text: '' });
      return true;
    }
    const isChanged = isRemoved === false;
    if (!isChanged && (!mentions || (mentions === 1 && this.#relinkInPlace(body.start, bytes())))) return true;

    const text = bytes().toString();
    const given = new Line(body, 0, parseRecord(text));
    if (this.#isTwin(given)) return false;
    const [line = given] = isChanged ? applyDraft(this.#draftFor([given]).draft).session.lines : [];
    if (this.#relinker.affects(line)) {
      const record = line.read();
      this.#relinker.relink(line, record);
      this.#patches.push(patchBetween(body, JSON.stringify(record)));
    } else if (isChanged) this.#patches.push(patchBetween(body, line.text));
    return true;
  }

  #draftFor(lines: readonly Line[]) {
    const draft = new Draft(new Session(lines));
    const found = this.strokes.map((stroke) => {
      const { blocks, apply } = stroke.find(lines);
      apply(draft);
      return { blocks, released: draft.released.splice(0) };
    });
    return { draft, found };
  }

  /** Notes what becomes of these lines. Returns false where one would lose words that no stroke released. */
  #survey(lines: readonly Line[]): boolean {
    const { draft, found } = this.#draftFor(lines);
    const { session, removed } = applyDraft(draft);
    const shorn = new Set(erased(draft.session, session));
    for (const [at, done] of this.#done.entries()) {
      const { blocks = [], released = [] } = found[at] ?? {};
      done.blocks += blocks.length;
      done.first ??= blocks[0]?.line.number;
      for (const { line, reason } of released) if (shorn.delete(line)) addTo(done.stopped, reason, line.number);
    }
    for (const line of lines.filter((each) => draft.edits.has(each))) {
      this.#isRemovedAt.set((line.body as Range).start, removed.has(line));
      if (removed.has(line) && line.uuid) this.#relinker.removed.set(line.uuid, line.parent ?? null);
    }
    return !shorn.size;
  }

  /** A line that stays, under the uuid of one that goes. Which of them the others name takes the whole tree to tell. */
  #isTwin({ uuid, isLink }: Line): boolean {
    return isLink && this.#relinker.removed.has(uuid ?? '');
  }

  /** Most lines name a removed one only as their parent, and need not be parsed for that. */
  #relinkInPlace(start: number, bytes: Buffer): boolean {
    const [field, key = '', parent = ''] = PARENT_FIRST.exec(bytes.toString('latin1', 0, PARENT_BYTES)) ?? [];
    if (!field || !this.#relinker.removed.has(parent)) return false;
    const text = asBytes(JSON.stringify(this.#relinker.survivor(parent)));
    this.#patches.push({ start: start + key.length, end: start + field.length, text });
    return true;
  }

  #edited(skipped: Skipped): Skipped {
    const source = new Patched(skipped.source, this.#patches);
    const end = skipped.end + source.size - skipped.source.size;
    return { ...skipped, edited: { source, start: 0, end, linesRemoved: this.#linesRemoved } };
  }
}
