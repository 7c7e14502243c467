import { Patched, patchBetween } from '../session/file/patched.ts';
import type { Skipped } from '../session/file/skim.ts';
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

/** A change to blocks of one kind. What becomes of a line has to depend on that line alone. */
export interface Stroke {
  message: string;
  action(blocks: number): string;
  find(lines: readonly Line[]): { blocks: Block[]; apply(draft: Draft): unknown };
}

/** What a stroke did, with lines by their numbers. */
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

const startOf = (line: Line) => (line.body as Range).start;

/** What strokes make of compacted history. A survey finds the lines that go; then each line in turn gets its patch. */
export class SweptHistory {
  readonly done: Done[];
  readonly #relinker = new Relinker(new Session([]));
  /** The lines by where they start. Those that go have their uuid, or an empty one. */
  readonly #going = new Map<number, string>();
  readonly #changing = new Set<number>();
  /** Of the uuids of lines that go, those whose last line so far stays. */
  readonly #outliving = new Set<string>();
  readonly #patches: Patch[] = [];
  #linesRemoved = 0;

  constructor(
    private readonly strokes: readonly Stroke[],
    private readonly knownToOutlive: ReadonlySet<string> = new Set(),
  ) {
    this.done = strokes.map((stroke) => ({ stroke, blocks: 0, stopped: new Map() }));
  }

  /**
   * Returns the uuids that go, also from the `live` lines, which the history may name. Undefined where a line would lose
   * words that no stroke released.
   */
  survey(candidates: Iterable<Line>, live: readonly Line[]): Iterable<string> | undefined {
    const batch: Line[] = [];
    for (const line of candidates)
      if (batch.push(line) === BATCH_LINES && !this.#tally(batch.splice(0))) return undefined;
    if (!this.#tally(batch)) return undefined;
    const touched = new Set(this.strokes.flatMap((stroke) => stroke.find(live).blocks.map(({ line }) => line)));
    this.#noteFates(live.filter((line) => touched.has(line)));
    return this.#relinker.removed.keys();
  }

  /** `mentions` is how often the line may name one of the uuids that go. */
  patch(body: Range, mentions: number, bytes: () => Buffer): void {
    if (this.#goes(body.start)) {
      this.#linesRemoved++;
      this.#patches.push({ start: body.start, end: body.end + 1, text: '' });
      return;
    }
    const isChanged = this.#changing.has(body.start);
    if (!isChanged && (!mentions || (mentions === 1 && this.#relinkInPlace(body.start, bytes())))) return;

    const given = new Line(body, 0, parseRecord(bytes().toString()));
    this.#stays(given);
    const [line = given] = isChanged ? this.#struck([given]).session.lines : [];
    if (this.#relinker.affects(line)) {
      const record = line.read();
      this.#relinker.relink(line, record);
      this.#patches.push(patchBetween(body, JSON.stringify(record)));
    } else if (isChanged) this.#patches.push(patchBetween(body, line.text));
  }

  /** The uuids that were taken to go, but whose last line stays. That is the line that the client knows by them. */
  outliving(live: readonly Line[]): ReadonlySet<string> {
    for (const line of live) if (!this.#goes(startOf(line))) this.#stays(line);
    return this.#outliving;
  }

  /** Undefined where nothing changes. */
  resultFor(skipped: Skipped): Draft['history'] {
    if (!this.#patches.length) return undefined;
    const source = new Patched(skipped.source, this.#patches);
    const end = skipped.end + source.size - skipped.source.size;
    const edited = { source, start: 0, end, linesRemoved: this.#linesRemoved };
    return { skipped: { ...skipped, edited }, removed: this.#relinker.removed };
  }

  #goes(start: number): boolean {
    const uuid = this.#going.get(start);
    if (uuid) this.#outliving.delete(uuid);
    return uuid !== undefined;
  }

  #stays({ uuid = '', isLink }: Line): void {
    if (isLink && this.#relinker.removed.has(uuid)) this.#outliving.add(uuid);
  }

  #struck(lines: readonly Line[]) {
    const draft = new Draft(new Session(lines));
    const found = this.strokes.map((stroke) => {
      const { blocks, apply } = stroke.find(lines);
      apply(draft);
      return { blocks, released: draft.released.splice(0) };
    });
    return { draft, found, ...applyDraft(draft) };
  }

  #noteFates(lines: readonly Line[]) {
    const struck = this.#struck(lines);
    for (const line of lines.filter((each) => struck.draft.edits.has(each))) {
      const { uuid = '', parent = null } = line;
      if (!struck.removed.has(line)) this.#changing.add(startOf(line));
      else {
        this.#going.set(startOf(line), uuid);
        if (uuid && !this.knownToOutlive.has(uuid)) this.#relinker.removed.set(uuid, parent);
      }
    }
    return struck;
  }

  /** Returns false where a line would lose words that no stroke released. */
  #tally(lines: readonly Line[]): boolean {
    const { draft, found, session } = this.#noteFates(lines);
    const shorn = new Set(erased(draft.session, session));
    for (const [at, done] of this.done.entries()) {
      const { blocks = [], released = [] } = found[at] ?? {};
      done.blocks += blocks.length;
      done.first ??= blocks[0]?.line.number;
      for (const { line, reason } of released) if (shorn.delete(line)) addTo(done.stopped, reason, line.number);
    }
    return !shorn.size;
  }

  /** Most lines name a removed one only as their parent, and need not be parsed for that. */
  #relinkInPlace(start: number, bytes: Buffer): boolean {
    const [field, key = '', parent = ''] = PARENT_FIRST.exec(bytes.toString('latin1', 0, PARENT_BYTES)) ?? [];
    if (!field || !this.#relinker.removed.has(parent)) return false;
    // From the start of the line, since a few bytes between two patches would cost a read of their own.
    const text = key + asBytes(JSON.stringify(this.#relinker.survivor(parent)));
    this.#patches.push({ start, end: start + field.length, text });
    return true;
  }
}
