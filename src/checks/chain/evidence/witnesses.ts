import { addTo } from '../../../session/groups.ts';
import { asString } from '../../../session/json.ts';
import { isCall, isResult } from '../../../session/record/api-blocks.ts';
import type { Line } from '../../../session/record/line.ts';
import type { Session } from '../../../session/resume/session.ts';
import { byTime, isProgress, isTip, type Node } from '../../../session/resume/tree.ts';

const NEIGHBOURS = 6;
const COMPACT_LINES = 6;
const LONGEST_TURN = 500;

function grouped<K>(nodes: readonly Node[], keysOf: (line: Line) => readonly (K | undefined)[]): Map<K, Node[]> {
  const groups = new Map<K, Node[]>();
  for (const node of nodes) for (const key of keysOf(node.line)) if (key) addTo(groups, key, node);
  return groups;
}

/** How many of a sorted list come before the node. */
function rank(sorted: readonly Node[], node: Node, order: (a: Node, b: Node) => number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (order(sorted[middle] as Node, node) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

const byIndex = (a: Node, b: Node) => a.index - b.index;

/** The lines of one conversation, main or sidechain, indexed by what they can say about a lost link. */
export class Witnesses {
  readonly #inFile: readonly Node[];
  readonly #inTime: readonly Node[];
  readonly #tips: readonly Node[];
  readonly #boundaries: readonly Node[];
  readonly #calls: Map<string, Node[]>;
  readonly #replies: Map<string, Node[]>;
  #counts: Map<string, Node[]> | undefined;
  /** For the first link after a `last-prompt` record, the leaf that it names. */
  readonly #pointed = new Map<Line, string>();

  constructor(
    readonly session: Session,
    isSidechain: boolean,
  ) {
    this.#inFile = session.nodes.filter((node) => node.line.isSidechain === isSidechain && !isProgress(node));
    this.#inTime = this.#inFile.filter(({ line }) => !Number.isNaN(line.time)).sort(byTime);
    this.#tips = this.#inTime.filter(isTip);
    this.#boundaries = this.#inTime.filter(({ line }) => line.isBoundary);
    this.#calls = grouped(this.#inFile, ({ blocks }) => blocks.filter(isCall).map((call) => call.id));
    this.#replies = grouped(this.#inFile, (line) => [line.messageId]);
    let leaf: string | undefined;
    for (const line of session.lines) {
      if (line.type === 'last-prompt') leaf = line.references[0];
      else if (line.isLink && leaf) {
        this.#pointed.set(line, leaf);
        leaf = undefined;
      }
    }
  }

  /** The nearest lines before it in the file, the nearest first. */
  before(node: Node): Node[] {
    const at = rank(this.#inFile, node, byIndex);
    return this.#inFile.slice(Math.max(0, at - NEIGHBOURS), at).reverse();
  }

  after(node: Node): Node[] {
    const at = rank(this.#inFile, node, byIndex);
    return this.#inFile.slice(at, at + NEIGHBOURS);
  }

  /** The lines stamped last before it, the latest first. */
  earlier(node: Node, among = this.#inTime): Node[] {
    const at = Number.isNaN(node.line.time) ? 0 : rank(among, node, byTime);
    return among.slice(Math.max(0, at - NEIGHBOURS), at).reverse();
  }

  earlierTips(node: Node): Node[] {
    return this.earlier(node, this.#tips);
  }

  /** The line with the call that a result answers. Gateways reuse ids, so it is the nearest. */
  callOf(result: Node): Node | undefined {
    const calls = this.#calls.get(result.line.blocks.find(isResult)?.id ?? '') ?? [];
    return calls[Math.max(0, rank(calls, result, byIndex) - 1)];
  }

  /** The lines of the same reply, in file order. */
  replyOf({ line }: Node): readonly Node[] {
    return this.#replies.get(line.messageId ?? '') ?? [];
  }

  boundaryBefore(node: Node): Node | undefined {
    const at = rank(this.#boundaries, node, byTime);
    const next = this.#boundaries[at];
    // The lines of a `/compact` are stamped when it is typed, and written right behind its summary.
    const isCommand = next && node.index > next.index && node.index <= next.index + COMPACT_LINES;
    return isCommand && !node.line.isReply ? next : this.#boundaries[at - 1];
  }

  pointedBefore({ line }: Node): Node | undefined {
    return this.session.byUuid.get(this.#pointed.get(line) ?? '');
  }

  /** Client 1.0 writes the caveat before a command once, and hangs later commands from that line too. */
  caveatOf(command: Node): Node | undefined {
    const isCommand = ({ line }: Node) => /^<(bash-input|command-nam)/.test(line.blocks[0]?.lead ?? '');
    if (!isCommand(command) || !String(command.line.peek().version).startsWith('1.')) return undefined;
    return this.#inFile.findLast(
      (node) => node.index < command.index && node.line.isMeta && node.line.blocks[0]?.lead.startsWith('Caveat'),
    );
  }

  /** Each `turn_duration` record counts the lines before it, so the next one below a line shows how many stood above. */
  countedEnd(top: Node): Node | undefined {
    const from = rank(this.#inFile, top, byIndex);
    const turn = this.#inFile.slice(from, from + LONGEST_TURN);
    const end = turn.findIndex(({ line }) => line.subtype === 'turn_duration');
    const above = Number(turn[end]?.line.peek().messageCount) - end;
    if (!(above > 0)) return undefined;
    this.#counts ??= grouped(this.#inFile, (line) =>
      line.subtype === 'turn_duration' ? [String(line.peek().messageCount)] : [],
    );
    const ends = this.#counts.get(String(above - 1)) ?? [];
    return ends[rank(ends, top, byIndex) - 1];
  }

  named({ line }: Node, field: 'sourceToolAssistantUUID' | 'logicalParentUuid'): Node | undefined {
    return line.references.length ? this.session.byUuid.get(asString(line.peek()[field]) ?? '') : undefined;
  }
}
