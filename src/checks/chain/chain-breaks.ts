import type { Line } from '../../session/record/line.ts';
import type { Session } from '../../session/resume/session.ts';
import type { Node } from '../../session/resume/tree.ts';

export interface Break {
  node: Node;
  kind: 'lost' | 'loop' | 'unlinked' | 'unknown-type';
  /** The parent that it should have; none where it should be a root. */
  target: Node | undefined;
}

const SOUND = -1;

/** Walks up from each start and plans a new parent wherever the chain breaks, by file order and never by time. */
export class ChainWalk {
  readonly breaks = new Map<Node, Break>();
  /** By node index: 0 where no walk has been, the place in this walk plus 1, or SOUND. */
  readonly #marks: Int32Array;
  readonly #kept: ReadonlySet<Node>;
  #firstNamers: Map<unknown, Node> | undefined;
  #strangers: Map<unknown, Line> | undefined;

  constructor(
    readonly session: Session,
    /** Also walks what a compaction replaced. */
    readonly isThorough: boolean,
  ) {
    this.#marks = new Int32Array(session.nodes.length);
    this.#kept = new Set(session.compaction?.kept);
  }

  parentOf = (node: Node) => (this.breaks.size && this.breaks.has(node) ? this.breaks.get(node)?.target : node.parent);

  /** The line of a type that the client does not chain through, with this uuid. */
  stranger(uuid: unknown): Line | undefined {
    this.#strangers ??= new Map(
      this.session.lines.filter((line) => line.uuid && !line.isLink).map((line) => [line.uuid, line]),
    );
    return this.#strangers.get(uuid);
  }

  from(start: Node): void {
    const walked: Node[] = [];
    const marks = this.#marks;
    const markOf = (node: Node) => marks[node.index] ?? 0;
    const isFree = (node: Node) => markOf(node) <= 0;
    for (let node: Node | undefined = start; node && markOf(node) !== SOUND; ) {
      if (node.isPruned && !this.isThorough) break;
      if (isFree(node)) {
        marks[node.index] = walked.push(node);
        const kind = this.#faultOf(node, walked);
        if (kind) this.#plan(node, kind, walked, isFree);
      } else {
        // Every loop has a link that points forward in the file: the one from its earliest line.
        node = walked.slice(markOf(node) - 1).reduce((a, b) => (b.index < a.index ? b : a));
        for (const dropped of walked.splice(markOf(node))) marks[dropped.index] = 0;
        this.#plan(node, 'loop', walked, isFree);
      }
      node = node.line.isBoundary ? undefined : this.parentOf(node);
    }
    for (const node of walked) marks[node.index] = SOUND;
  }

  /** A parallel result hangs from its own call, off the path. With that link lost, any line of the reply will do. */
  adoptSideResults(): Set<Node> {
    const adopted = new Set<Node>();
    for (const node of this.session.nodes) {
      if (node.parent || !node.line.parent || !node.line.hasResult || this.#marks[node.index] === SOUND) continue;
      const target = this.#earlier(node, ({ line }) => line.isReply);
      if (!target || !(target.isSent || this.#marks[target.index] === SOUND)) continue;
      this.breaks.set(node, { node, kind: 'lost', target });
      adopted.add(node);
    }
    return adopted;
  }

  #faultOf(node: Node, walked: Node[]): Break['kind'] | undefined {
    const { line } = node;
    if (!this.isThorough && (line.isBoundary || this.#kept.has(node))) return undefined;
    if (line.parent) {
      if (node.parent && (!this.isThorough || this.session.byUuid.has(line.parent))) return undefined;
      if (this.stranger(line.parent)) return 'unknown-type';
      // A subagent's first line may hang from its session's file.
      return line.isSidechain && this.session.isSubagent && !this.#earlier(node, () => true) ? undefined : 'lost';
    }
    if (line.isBoundary || node.parent || !this.#earlier(node, (other) => other.line.isMessage)) return undefined;
    // A second root is a rewind to the first prompt, unless it cannot be one.
    const first = walked.findLast((below) => below.line.isMessage)?.line;
    if (first?.isSummary || line.isSidechain) return undefined;
    const isMidTurn = first && ((first.isReply && !first.isSynthetic) || first.hasResult);
    return line.parent !== null || line.isMarked || isMidTurn ? 'unlinked' : undefined;
  }

  #plan(node: Node, kind: Break['kind'], walked: Node[], isFree: (node: Node) => boolean) {
    const { line } = node;
    // Prompts that name the same lost parent are a rewind, so it stood before the first of them.
    this.#firstNamers ??= new Map(this.session.nodes.toReversed().map((other) => [other.line.parent, other]));
    const sibling = kind === 'lost' ? this.#firstNamers.get(line.parent) : undefined;
    const first = walked.findLast((below) => below.line.isMessage)?.line;
    const from = sibling && first?.isPrompt && !sibling.line.isReply && !sibling.line.hasResult ? sibling : node;
    const beyond =
      kind === 'unknown-type' ? this.session.byUuid.get(this.stranger(line.parent)?.parent ?? '') : undefined;
    let target =
      beyond && beyond.index < node.index
        ? beyond
        : this.#earlier(from, (other) => isFree(other) && other.line.type !== 'progress');
    if (first?.isSummary) {
      // With its boundary lost, a summary starts the chain: linking further would bring compacted history back.
      const previous = this.#earlier(from, (other) => other.line.isMessage || other.line.isBoundary);
      if (!previous?.line.isBoundary) target = undefined;
    }
    this.breaks.set(node, { node, kind, target: line.isBoundary ? undefined : target });
  }

  #earlier(node: Node, fits: (other: Node) => boolean): Node | undefined {
    for (let at = node.index - 1; at >= 0; at--) {
      const other = this.session.nodes[at];
      if (other?.line.isSidechain === node.line.isSidechain && fits(other)) return other;
    }
    return undefined;
  }
}
