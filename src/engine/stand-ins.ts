import { crc32 } from 'node:zlib';
import { addTo } from '../session/groups.ts';
import { asString } from '../session/json.ts';
import { isThinking } from '../session/record/api-blocks.ts';
import type { Line } from '../session/record/line.ts';
import { contentOf } from '../session/record/record.ts';
import type { Session } from '../session/resume/session.ts';
import { pathTo } from '../session/resume/tree.ts';

/** A copy may have lost its thinking. */
function wordsOf(line: Line): string {
  const text = JSON.stringify(contentOf(line.peek()).filter((_, at) => !isThinking(line.blocks[at] ?? { type: '' })));
  return `${line.type} ${text.length} ${crc32(text)}`;
}

/** The lines that a change wrote again under new uuids, each with its original's. Equal ones pair off from the end. */
function copiesIn(old: Session, changed: Session): Map<string | undefined, string | undefined> {
  const added = changed.sent.filter((line) => line.isCounted && !old.nodeOf(line));
  const originals = new Map<string, Line[]>();
  for (const line of added.length ? old.sent : []) {
    if (!line.isCounted || changed.nodeOf(line)?.isSent) continue;
    const words = wordsOf(line);
    addTo(originals, words, line);
  }
  return new Map(added.toReversed().map((line) => [line.uuid, originals.get(wordsOf(line))?.pop()?.uuid]));
}

/** Which line of the `old` session stands for each line of its `changed` form. */
export class StandIns {
  /** The changed session's last message and what follows it: the lines that a next turn hangs from. */
  readonly ends: ReadonlySet<string | undefined>;
  readonly #copies: ReturnType<typeof copiesIn>;
  readonly #hasLeftBranch: boolean;

  constructor(
    readonly old: Session,
    readonly changed: Session,
  ) {
    const { path, leaf } = changed;
    this.ends = new Set(path.slice(path.findLastIndex(({ line }) => line.isMessage)).map(({ line }) => line.uuid));
    this.#copies = copiesIn(old, changed);
    const reached = new Set(pathTo(old.byUuid.get(this.#survivor(leaf?.line.uuid) ?? '')));
    // Where the change left a branch, going back means going on from that branch. A stray result is no branch.
    this.#hasLeftBranch = old.path.some((node) => {
      const { line } = node;
      const now = changed.nodeOf(line);
      // A trim takes an earlier trim's copies out of the file.
      return !reached.has(node) && (line.isPrompt || line.isReply) && (now ? !now.isSent : line.copyOf);
    });
  }

  /** The same message, if the old session has it. */
  original(id: string | undefined): string | undefined {
    return id && this.old.byUuid.has(id) ? id : this.#copies.get(id);
  }

  /** Like `original`, but also for a copy that was shortened. */
  source(id: string | undefined): string | undefined {
    return this.original(id) ?? this.original(this.changed.byUuid.get(id ?? '')?.line.copyOf);
  }

  /** What a line that followed `id` comes to follow. */
  link(id: string): string | undefined {
    const leaf = this.old.leaf?.line.uuid;
    if (this.ends.has(id) && this.#hasLeftBranch) return leaf;
    const original = this.ends.has(id) ? undefined : this.source(id);
    return original ?? this.#survivor(id) ?? (this.changed.byUuid.has(id) ? leaf : undefined);
  }

  #survivor(start: string | undefined): string | undefined {
    const passed = new Set<string>();
    let id = start;
    while (id && !this.old.byUuid.has(id) && !passed.has(id)) {
      passed.add(id);
      const gone: Line | undefined = this.changed.byUuid.get(id)?.line;
      id = gone?.parent ?? asString(gone?.peek().logicalParentUuid);
    }
    return id && this.old.byUuid.has(id) ? id : undefined;
  }
}
