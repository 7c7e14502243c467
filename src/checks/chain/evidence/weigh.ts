import type { Session } from '../../../session/resume/session.ts';
import { byTime, isProgress, isTip, type Node, pathTo, subtree } from '../../../session/resume/tree.ts';
import { type Candidate, CLUES, type Orphan } from './clues.ts';
import { fitOf, isTight, type Meter, meterAbove, meterBelow } from './usage.ts';
import { Witnesses } from './witnesses.ts';

/** How far to walk for the nearest message, and for the prompt that a rewind went back to. */
const MOST_STEPS = 200;
const MOST_REWOUND_PROMPTS = 200;

export interface Link {
  /** None where the line should be a root. */
  parent: Node | undefined;
  evidence: string[];
  /** A prompt, with nothing to say whether the user had rewound before it. */
  isOpen: boolean;
  /** The evidence rules out a rewind. */
  isBound?: boolean;
}

/** The first message at or below a node, the client's own remarks aside. */
export function firstMessageBelow(top: Node): Node | undefined {
  const pending = [top];
  for (const node of pending) {
    if ((node.line.isMessage && !node.line.isMeta) || node.line.isTyped) return node;
    if (pending.length > MOST_STEPS) break;
    for (const child of node.children) if (child !== top) pending.push(child);
  }
  return undefined;
}

/** Finds the parents of lines that have lost theirs, from all that the file knows. Links planned so far count as made. */
export class Scales {
  readonly planned = new Map<Node, Node | undefined>();
  readonly #witnesses = new Map<boolean, Witnesses>();
  readonly #meters = new Map<Node, Meter | undefined>();
  readonly #adopters = new Set<Node | undefined>();
  readonly #byLostId = new Map<unknown, Node | undefined>();
  /** A line above each line, or its top; a line cannot hang from one with the same top. */
  readonly #tops = new Map<Node, Node>();

  /** `orphans` are taken as cut from their parents. */
  constructor(
    readonly session: Session,
    orphans: Iterable<Node>,
  ) {
    for (const orphan of orphans) this.planned.set(orphan, undefined);
    for (const orphan of this.planned.keys())
      for (const node of subtree(orphan, (child) => !this.planned.has(child)))
        if (node !== orphan) this.#tops.set(node, orphan);
  }

  parentOf = (node: Node) => (this.planned.has(node) ? this.planned.get(node) : node.parent);

  plan(orphan: Node, parent: Node | undefined): void {
    this.planned.set(orphan, parent);
    this.#adopters.add(parent);
    if (parent) this.#tops.set(orphan, this.#topOf(parent));
    const { line } = orphan;
    if (line.parent && !line.isReply && !line.hasResult && !this.#byLostId.has(line.parent))
      this.#byLostId.set(line.parent, parent);
  }

  /** The likeliest parent of a line. */
  weigh(node: Node): Link {
    const orphan = this.#describe(node);
    const witnesses = this.#witnessesOf(node);
    const { source, logical, pointed, call, sameReply, siblingParent, caveat, counted } = orphan;
    const named = [source, logical, pointed, call, sameReply, siblingParent, caveat, counted];
    const near = [witnesses.before(node), witnesses.earlier(node), witnesses.earlierTips(node), witnesses.after(node)];
    const after = meterBelow(node);
    const [best] = [...new Set([...near.flat(), ...named])]
      .filter((other) => this.#mayAdopt(other, node))
      .map((other) => this.#score(orphan, other, after))
      .sort((a, b) => b.weight - a.weight);
    if (!best) return { parent: undefined, evidence: [], isOpen: false };

    const { candidate, evidence, isBound } = best;
    const isPrompt = orphan.first?.line.isTyped === true;
    const mayFollowRewind = isPrompt && !isBound;
    const mayBeShorter = isPrompt && candidate.fit !== 'exact' && candidate.fit !== 'unknown';
    const fork = mayBeShorter
      ? this.#rewindPoint(candidate.node, after, candidate.fit === 'short', !isBound)
      : undefined;
    if (fork) return { parent: fork, evidence: ['usage'], isOpen: false };
    const isShown = candidate.fit === 'exact' || candidate.fit === 'fits';
    return {
      parent: candidate.node,
      evidence: [...new Set([...evidence, ...(isShown ? ['usage'] : [])])],
      isOpen: mayFollowRewind && !isShown,
      isBound,
    };
  }

  /** How well a line suits the parent that it names, for finding the false link of a loop. */
  weightOfLink(node: Node): number {
    return node.parent ? this.#score(this.#describe(node), node.parent, meterBelow(node)).weight : 0;
  }

  /** Whether the next reply's `usage` shows that the model was sent all up to `parent`, and not a conversation that starts at `fork`. */
  wasSentUpTo(node: Node, parent: Node, fork: Node | undefined): boolean {
    const [after, before] = [meterBelow(node), meterAbove(parent, this.parentOf)];
    const fit = fitOf(before, after);
    if (!after || !before || fit === 'short' || fit === 'unknown') return false;
    const without = fork ? meterAbove(fork, this.parentOf) : this.#firstMeter(parent);
    // The cache also holds the system prompt by itself, and a prompt that is sent again makes the same request.
    const isCached = fit === 'exact' && after.input - before.input >= after.between / 4 + Math.min(before.output, 8);
    if (isCached && without && after.cacheRead !== without.cacheRead && after.cacheRead !== (fork && without.cached))
      return true;
    return !fork && fit !== 'long' && fitOf(without, after) === 'long';
  }

  /** Whether the next reply's `usage` shows that a prompt's own parent is right, and `later` was not sent. */
  wasRewound(prompt: Node, later: Node): boolean {
    const after = meterBelow(prompt);
    const own = fitOf(prompt.parent && meterAbove(prompt.parent, this.parentOf), after);
    if ((own !== 'exact' && own !== 'fits') || fitOf(meterAbove(later, this.parentOf), after) !== 'short') return false;
    // Across a compaction, sizes say nothing.
    return pathTo(later)[0] === pathTo(prompt.parent)[0];
  }

  #meterAt(node: Node): Meter | undefined {
    if (!this.#meters.has(node)) this.#meters.set(node, meterAbove(node, this.parentOf));
    return this.#meters.get(node);
  }

  #firstMeter(below: Node): Meter | undefined {
    const meter = meterBelow(pathTo(below, this.parentOf)[0] ?? below);
    return meter && { ...meter, output: 0, between: 0, attached: 0, cached: 0 };
  }

  /**
   * The line above `from` that a rewind went back to: the latest that the cache shows, or else whose size fits. Size
   * counts only where the request `isShort` of `from`, and other evidence leaves the matter open.
   */
  #rewindPoint(from: Node, after: Meter | undefined, isShort: boolean, isOpen: boolean): Node | undefined {
    const fitting: { parent: Node; meter: Meter }[] = [];
    let node: Node | undefined = from;
    for (let prompts = 0; node && prompts < MOST_REWOUND_PROMPTS && !node.line.isBoundary; ) {
      if (node.line.isTyped || node.index < (this.parentOf(node)?.index ?? 0)) prompts++;
      const parent: Node | undefined = this.parentOf(node);
      const meter = parent && node.line.isTyped ? this.#meterAt(parent) : undefined;
      const fit = fitOf(meter, after);
      if (fit === 'exact' && (isShort || (isOpen && isTight(meter, after)))) return parent;
      if (fit === 'long') break;
      if (fit === 'fits' && parent && meter) fitting.push({ parent, meter });
      node = parent;
    }
    const sure = fitting.find(({ meter }) => fitOf({ ...meter, thinking: 0 }, after) === 'fits');
    return isShort && isOpen ? (sure ?? fitting[0])?.parent : undefined;
  }

  #witnessesOf({ line: { isSidechain } }: Node): Witnesses {
    const witnesses = this.#witnesses.get(isSidechain) ?? new Witnesses(this.session, isSidechain);
    this.#witnesses.set(isSidechain, witnesses);
    return witnesses;
  }

  #topOf(node: Node): Node {
    const passed: Node[] = [];
    let top = node;
    for (let above = this.#tops.get(top); above; above = this.#tops.get(top)) {
      passed.push(top);
      top = above;
    }
    for (const each of passed) this.#tops.set(each, top);
    return top;
  }

  #mayAdopt(parent: Node | undefined, orphan: Node): parent is Node {
    return (
      parent !== undefined && parent.line.isSidechain === orphan.line.isSidechain && this.#topOf(parent) !== orphan
    );
  }

  #describe(node: Node): Orphan {
    const witnesses = this.#witnessesOf(node);
    const first = firstMessageBelow(node);
    const isFree = (other: Node) => this.#mayAdopt(other, node);
    const reply = first ? witnesses.replyOf(first).filter((other) => byTime(other, first) < 0 && isFree(other)) : [];
    return {
      node,
      first,
      source: witnesses.named(node, 'sourceToolAssistantUUID'),
      logical: witnesses.named(node, 'logicalParentUuid'),
      pointed: witnesses.pointedBefore(node),
      call: first?.line.hasResult ? witnesses.callOf(first) : undefined,
      sameReply: reply.at(-1),
      promptId: first?.line.type === 'user' ? first.line.peek().promptId : undefined,
      siblingParent: first?.line.isTyped ? this.#byLostId.get(node.line.parent) : undefined,
      caveat: first === node ? witnesses.caveatOf(node) : undefined,
      counted: first?.line.isTyped ? witnesses.countedEnd(node) : undefined,
      boundary: node.line.isBoundary ? undefined : witnesses.boundaryBefore(node),
      lastReply: witnesses.earlier(node).find((other) => other.line.isReply && isFree(other)),
      previous: witnesses.before(node).find(isFree),
      latest: witnesses.earlier(node).find(isFree),
    };
  }

  #above(start: Node, fits: (node: Node) => boolean): Node | undefined {
    let node: Node | undefined = start;
    for (let steps = 0; node && steps < MOST_STEPS && !fits(node); steps++) node = this.parentOf(node);
    return node && fits(node) ? node : undefined;
  }

  #score(orphan: Orphan, node: Node, after: Meter | undefined) {
    const isCutOff = (child: Node) =>
      this.planned.has(child) ||
      child.line.parent !== node.line.uuid ||
      (isProgress(child) && subtree(child).every(isProgress));
    const candidate: Candidate = {
      node,
      message: this.#above(node, ({ line }) => line.isMessage),
      reply: this.#above(node, ({ line }) => line.isReply || line.isTyped),
      promptId: orphan.promptId && this.#above(node, ({ line }) => line.type === 'user')?.line.peek().promptId,
      isLoose: !this.#adopters.has(node) && (isTip(node) || node.children.every(isCutOff)),
      fit: fitOf(meterAbove(node, this.parentOf), after),
    };
    const clues = CLUES.filter((clue) => clue.holds(orphan, candidate));
    return {
      candidate,
      weight: clues.reduce((sum, clue) => sum + clue.weight, 0),
      isBound: clues.some((clue) => clue.binds),
      evidence: clues.flatMap((clue) => clue.name ?? []),
    };
  }
}

/** Says what a link is, and what speaks for it. */
export function linkAction(session: Session, { parent, evidence }: Link): string {
  if (!parent) return 'make it a root';
  const grounds = evidence.length ? `, going by ${evidence.join(', ')}` : '';
  return `link it to line ${session.numberOf(parent.line)}${grounds}`;
}
