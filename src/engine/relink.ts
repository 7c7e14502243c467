import type { JsonObject } from '../session/json.ts';
import type { Line } from '../session/record/line.ts';
import { eachReference, setKept } from '../session/record/references.ts';
import type { Session } from '../session/resume/session.ts';

/** Keeps every field that names a line true, while lines are removed, renamed and inserted. */
export class Relinker {
  /** Holds for the lines from the renamed one on, so it is filled in file order. */
  readonly renamed = new Map<string, string>();
  /** A uuid to those of the lines inserted after it. */
  readonly inserted = new Map<string, string[]>();

  constructor(
    readonly session: Session,
    /** Removed uuid to its parent, which may be removed too. */
    readonly removed = new Map<string, string | null>(),
  ) {}

  /** The line that now stands for `id`: itself, or its nearest ancestor that is left. */
  survivor(id: string): string | null {
    if (!this.removed.has(id)) return this.renamed.get(id) ?? id;
    const passed = new Set<string>();
    let found: string | null = id;
    while (found && this.removed.has(found) && !passed.has(found)) {
      passed.add(found);
      found = this.inserted.get(found)?.at(-1) ?? this.removed.get(found) ?? null;
    }
    if (found && passed.has(found)) found = null;
    for (const gone of passed) if (!this.inserted.has(gone)) this.removed.set(gone, found);
    return found;
  }

  /** The parent that the first line inserted after `id` takes. */
  parentForInserted(id: string): string | null {
    if (!this.removed.has(id)) return id;
    const parent = this.removed.get(id);
    return parent ? this.survivor(parent) : null;
  }

  affects(line: Line): boolean {
    const isChanged = (id: string) => this.removed.has(id) || this.renamed.has(id);
    if (line.parent && (isChanged(line.parent) || this.#followsInserted(line))) return true;
    return line.references.some((id) => isChanged(id) || (line.isBoundary && this.inserted.has(id)));
  }

  relink(line: Line, record: JsonObject): void {
    const { parentUuid } = record;
    if (typeof parentUuid === 'string') {
      const isDisplaced = parentUuid === line.parent && this.#followsInserted(line);
      record.parentUuid = isDisplaced ? this.inserted.get(parentUuid)?.at(-1) : this.survivor(parentUuid);
    }
    const { compaction } = this.session;
    if (line === compaction?.boundary.line) this.#rewriteKept(record);
    eachReference(record, (id, holder, key) => Reflect.set(holder, key, this.survivor(id)));
  }

  #followsInserted(line: Line): boolean {
    return this.inserted.has(line.parent ?? '') && this.session.nodeOf(line)?.isOnPath === true;
  }

  /** A removed member of the kept tail must leave the list: its parent may be compacted history. */
  #rewriteKept(boundary: JsonObject) {
    const { anchor, kept = [] } = this.session.compaction ?? {};
    const ids = kept.map((node) => node.line.uuid ?? '');
    if (!anchor?.line.uuid || !ids.some((id) => this.removed.has(id) || this.inserted.has(id))) return;
    const left = ids.flatMap((id) => [...(this.removed.has(id) ? [] : [id]), ...(this.inserted.get(id) ?? [])]);
    setKept(boundary, anchor.line.uuid, left);
  }
}
