import type { Skipped } from '../file/skim.ts';
import { countNewlines } from '../file/source.ts';
import { CLIENT } from '../limits.ts';
import type { Block } from '../record/block.ts';
import { Flaw, type Line } from '../record/line.ts';
import { NO_ACCIDENTS, type Resume, resumeFrom } from './clients.ts';
import { type Compaction, namesTail, readCompaction, spliceKeptTail } from './compaction.ts';
import { type Exchange, exchangesOf } from './exchanges.ts';
import { lastWritten, newestClientLeaf, oldestClientLeaf } from './leaves.ts';
import { countMessages, sentAlong, sumTokens } from './sent.ts';
import { indexNodes, linkChildren, type Node, pathTo } from './tree.ts';

const errorsSinceLastReply = ({ sent }: Session) =>
  sent.slice(sent.findLastIndex((line) => line.isRealReply) + 1).filter((line) => line.apiError !== undefined);

function placesIn({ lines, skipped }: Session): Map<Line, number> {
  const places = new Map<Line, number>();
  let place = 1 - (skipped?.edited?.linesRemoved ?? 0);
  for (const line of lines) {
    places.set(line.original, place);
    place += line.span;
  }
  return places;
}

/** One state of a session file: its lines, their tree, and what a resume sends. It never changes; an edit makes a new one. */
export class Session {
  readonly nodes: readonly Node[];
  readonly byUuid: ReadonlyMap<string, Node>;
  /** A subagent's file, where every line is a sidechain. */
  readonly isSubagent: boolean;
  readonly compaction: Compaction | undefined;
  /** The latest `last-prompt` line that names a leaf, unless a compaction has voided it. */
  readonly pointer: Line | undefined;
  /** Where the newest client resumes. */
  readonly leaf: Node | undefined;
  /** Where 2.1.114 resumes. */
  readonly oldClientLeaf: Node | undefined;
  /** Root to leaf, by links that hold. */
  readonly path: readonly Node[];
  /** The conversation that those links make. In a healthy file, it is what every client sends. */
  readonly sent: readonly Line[];
  #exchanges: Exchange[] | undefined;
  #blocks: Block[] | undefined;
  #tokens: number | undefined;
  #resumes: readonly [Resume, Resume] | undefined;
  #isLarge: boolean | undefined;
  readonly #derived = new Map<unknown, unknown>();
  #imported: ReadonlySet<Line> | undefined;

  constructor(
    readonly lines: readonly Line[],
    readonly skipped?: Skipped,
  ) {
    const { nodes, byUuid } = indexNodes(lines);
    this.nodes = nodes;
    this.byUuid = byUuid;
    this.isSubagent =
      nodes.length > 0 &&
      nodes.every(({ line }) => line.isSidechain || !line.isMessage) &&
      nodes.some(({ line }) => line.isSidechain);
    const boundaries = nodes.filter(({ line }) => line.isBoundary && this.isMain(line));
    const boundary = boundaries.at(-1);
    this.compaction = boundary && readCompaction(boundary, byUuid);
    if (this.compaction) {
      const prunes = this.compaction.kept.length > 0 || this.isLarge || boundaries.slice(0, -1).some(namesTail);
      if (prunes) for (const node of nodes.slice(0, boundary?.index)) node.isPruned = true;
      spliceKeptTail(this.compaction, nodes);
    }
    linkChildren(nodes);

    const last = lines.findLast(
      (line) => line === boundary?.line || (line.type === 'last-prompt' && line.references.length),
    );
    this.pointer = last?.type === 'last-prompt' ? last : undefined;
    const written = lastWritten(this);
    // The kept tail follows its anchor, also where nothing was said since.
    const pastTail = (end: Node | undefined) =>
      (end && end === this.compaction?.anchor && this.compaction.kept.at(-1)) || end;
    this.leaf = pastTail(newestClientLeaf(this, written, this.pointer));
    this.oldClientLeaf = pastTail(oldestClientLeaf(this, written));
    this.path = pathTo(this.leaf);
    const sent = sentAlong(this.path, nodes);
    for (const node of this.path) node.isOnPath = true;
    for (const node of sent) node.isSent = true;
    this.sent = sent.map((node) => node.line);
  }

  /** Works something out once for this state. A WeakMap would keep every session of a run from being freed young. */
  derived<T>(derive: (session: Session) => T): T {
    if (!this.#derived.has(derive)) this.#derived.set(derive, derive(this));
    return this.#derived.get(derive) as T;
  }

  isMain(line: Line): boolean {
    return line.isSidechain === this.isSubagent;
  }

  nodeOf(line: Line): Node | undefined {
    return line.uuid ? this.byUuid.get(line.uuid) : undefined;
  }

  /** The line's number in the file as it was read. Counting the skipped part waits until someone asks. */
  numberOf(line: Line): number {
    const { skipped } = this;
    if (!skipped) return line.number;
    skipped.lineCount ??= countNewlines(skipped);
    return skipped.lineCount + line.number;
  }

  /** The number that the line, in any of its forms, has once this state is written. */
  placeOf(line: Line): number {
    return this.numberOf(line) - line.number + (this.derived(placesIn).get(line.original) ?? line.number);
  }

  get exchanges(): readonly Exchange[] {
    this.#exchanges ??= exchangesOf(this.sent);
    return this.#exchanges;
  }

  /** Every block that is sent, each tool result followed by its items. */
  get blocks(): readonly Block[] {
    if (this.#blocks) return this.#blocks;
    const blocks: Block[] = [];
    for (const line of this.sent) {
      if (line.apiError !== undefined) continue;
      for (const block of line.blocks) {
        blocks.push(block);
        for (const item of block.items) blocks.push(item);
      }
    }
    this.#blocks = blocks;
    return blocks;
  }

  /** The sent lines up to the last that no client wrote. Other converters' replies have no message id. */
  get imported(): ReadonlySet<Line> {
    const isImported = (line: Line) =>
      line.isMarked || (line.isReply && !line.messageId && !line.isSynthetic && line.blocks.length > 0);
    this.#imported ??= new Set(this.sent.slice(0, this.sent.findLastIndex(isImported) + 1));
    return this.#imported;
  }

  get tokens(): number {
    this.#tokens ??= sumTokens(this.sent);
    return this.#tokens;
  }

  /** What each supported client sends of the file as it stands, the newest first. */
  get resumes(): readonly [Resume, Resume] {
    if (this.#resumes) return this.#resumes;
    const [root] = this.path;
    const isWhole = (!root?.line.parent || root.line.isBoundary) && !this.path.some((node) => node.isPruned);
    const newest = isWhole ? { lines: this.sent, accidental: NO_ACCIDENTS } : resumeFrom(this.leaf, this.nodes);
    const oldest =
      this.#upToTear() ?? (this.oldClientLeaf === this.leaf ? newest : resumeFrom(this.oldClientLeaf, this.nodes));
    this.#resumes = [newest, oldest];
    return this.#resumes;
  }

  /** What the newest client sends. */
  get resumed(): readonly Line[] {
    return this.resumes[0].lines;
  }

  get resumedMessages(): number {
    return countMessages(this.resumed);
  }

  /** The API errors recorded since the last reply that the API really gave. */
  get pendingErrors(): readonly Line[] {
    return this.derived(errorsSinceLastReply);
  }

  get isEmpty(): boolean {
    return this.lines.every((line) => line.isBlank);
  }

  get skippedBytes(): number {
    return (this.skipped?.edited ?? this.skipped)?.end ?? 0;
  }

  /** Past this size clients read a file in another way. */
  get isLarge(): boolean {
    // A line in memory has to be serialised to be measured, so its content alone is tried first.
    const exceeds = (sizeOf: (line: Line) => number) =>
      this.lines.reduce((sum, line) => sum + sizeOf(line), this.skippedBytes) > CLIENT.fullReadBytes;
    this.#isLarge ??= exceeds((line) => line.length) || exceeds((line) => line.bytes);
    return this.#isLarge;
  }

  /** In a large file 2.1.114 stops at the first broken line, be it in compacted history. */
  #upToTear(): Resume | undefined {
    const tear = this.lines.findIndex((line) => line.flaws & Flaw.broken);
    if (tear < 0 || !this.isLarge) return undefined;
    const { lines } = new Session(this.lines.slice(0, tear), this.skipped).resumes[1];
    const live = new Set(this.sent);
    return { lines, accidental: new Set(lines.filter((line) => !live.has(line))) };
  }
}
