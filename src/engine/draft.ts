import type { Skipped } from '../session/file/skim.ts';
import { asArray, asObject, type JsonObject } from '../session/json.ts';
import type { Block } from '../session/record/block.ts';
import { deriveUuid } from '../session/record/ids.ts';
import type { Line } from '../session/record/line.ts';
import { contentOf, envelopeOf } from '../session/record/record.ts';
import type { Session } from '../session/resume/session.ts';
import type { MarkerKind } from './marker.ts';

export type RecordChange = (record: JsonObject) => void;
/** Changes the block in place and returns nothing, or returns the blocks that take its place. */
export type BlockChange = (block: JsonObject) => unknown[] | undefined;

/** Setting only these spares a line the comparison of its words. */
const WORDLESS_KEYS = new Set(['parentUuid', 'cwd', 'slug', 'timestamp']);

/** Everything asked of one line. */
export interface LineEdit {
  changes: RecordChange[];
  mayReword?: boolean;
  blocks: [Block, BlockChange][];
  isRemoved?: boolean;
  /** Lines that stand in its place, with no relinking. */
  replacement?: Line[];
  newUuid?: string;
  /** New links of the chain, between this line and its live child. */
  inserted?: JsonObject[];
}

/** The block as it stands in a parsed record. */
export function blockIn(content: unknown[], block: Block): unknown {
  return block.owner ? asArray(asObject(content[block.owner.index])?.content)[block.index] : content[block.index];
}

export const readBlock = (block: Block): JsonObject => asObject(blockIn(contentOf(block.line.read()), block)) ?? {};

/** A list of edits to one state of a session. Repairs describe theirs here, and `applyDraft` carries them out. */
export class Draft {
  readonly edits = new Map<Line, LineEdit>();
  readonly appended: JsonObject[] = [];
  /** The lines whose words the edits mean to stop sending, each with the reason. */
  readonly released: { line: Line; reason: string }[] = [];
  /** The lines in their new order, where it changes. */
  order: readonly Line[] | undefined;
  /** The line that clients are to resume from afterwards. */
  leaf: { uuid: string; kind: MarkerKind } | undefined;
  /** The edited form of the history that is not loaded, and the lines that are gone from it, each with its parent. */
  history: { skipped: Skipped; removed: Map<string, string | null> } | undefined;
  readonly #newIds = new Set<string>();

  constructor(readonly session: Session) {}

  update(line: Line, change: RecordChange): void {
    Object.assign(this.#editOf(line), { mayReword: true }).changes.push(change);
  }

  set(line: Line, fields: JsonObject): void {
    const edit = this.#editOf(line);
    edit.changes.push((record) => Object.assign(record, fields));
    edit.mayReword ||= Object.keys(fields).some((key) => !WORDLESS_KEYS.has(key));
  }

  /** A line left with no blocks is removed. */
  replaceBlock(block: Block, change: BlockChange): void {
    this.#editOf(block.line).blocks.push([block, change]);
  }

  updateBlock(block: Block, change: (value: JsonObject) => unknown): void {
    this.replaceBlock(block, (value) => void change(value));
  }

  removeBlock(block: Block): void {
    if (!block.owner && block.line.blocks.length === 1) this.remove(block.line);
    else this.replaceBlock(block, () => []);
  }

  /** Whatever names the line comes to name its parent. */
  remove(line: Line): void {
    this.#editOf(line).isRemoved = true;
  }

  /** For bytes and copies: no other line is told. */
  replace(line: Line, replacement: Line[]): void {
    this.#editOf(line).replacement = replacement;
  }

  /** Gives the line a fresh uuid. Later lines that name the old one follow. */
  rename(line: Line): void {
    this.#editOf(line).newUuid = this.newUuid('renamed', line.uuid);
  }

  insertAfter(line: Line, fields: JsonObject): void {
    const edit = this.#editOf(line);
    edit.inserted ??= [];
    edit.inserted.push(this.newRecord(line, edit.inserted.at(-1)?.uuid ?? line.uuid, fields));
  }

  /** The whole record moves, under its own uuid. What followed it comes to follow its old parent. */
  moveAfter(line: Line, moved: Line): void {
    const edit = this.#editOf(line);
    edit.inserted ??= [];
    edit.inserted.push({ ...moved.read(), parentUuid: edit.inserted.at(-1)?.uuid ?? line.uuid });
    this.remove(moved);
  }

  /** Names lines that are to be sent no more, or with words or media taken out. Any other such loss calls the edits off. */
  release(lines: Iterable<Line>, reason: string): void {
    for (const line of lines) this.released.push({ line, reason });
  }

  append(record: JsonObject): void {
    this.appended.push(record);
  }

  /** A link of the chain, dressed like `neighbour`. */
  newRecord(neighbour: Line, parentUuid: unknown, fields: JsonObject): JsonObject {
    const uuid = this.newUuid('added', neighbour.uuid, String(parentUuid));
    return { parentUuid, ...fields, uuid, ...envelopeOf(neighbour.peek()) };
  }

  /** Derived, so that the same repair gives the same bytes. */
  newUuid(...seed: (string | number | undefined)[]): string {
    let id = deriveUuid(...seed, this.#newIds.size);
    while (this.session.byUuid.has(id)) id = deriveUuid(id);
    this.#newIds.add(id);
    return id;
  }

  /** Tells newer clients where to resume. */
  pointAt(uuid: unknown, neighbour: Line): void {
    this.append({ type: 'last-prompt', leafUuid: uuid, sessionId: neighbour.peek().sessionId });
  }

  /** Makes the branch that ends at this line the live one. What that stops sending has to be released. */
  resumeAt({ uuid = '' }: Line, kind: MarkerKind = 'repair'): void {
    this.leaf = { uuid, kind };
  }

  #editOf(line: Line): LineEdit {
    let edit = this.edits.get(line);
    if (!edit) {
      edit = { changes: [], blocks: [] };
      this.edits.set(line, edit);
    }
    return edit;
  }
}
