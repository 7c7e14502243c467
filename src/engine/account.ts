import { addTo } from '../session/groups.ts';
import { isCall, isResult } from '../session/record/api-blocks.ts';
import { Flaw, type Line } from '../session/record/line.ts';
import { summaryOf } from '../session/resume/compaction.ts';
import type { Session } from '../session/resume/session.ts';
import { type Node, subtree } from '../session/resume/tree.ts';
import { isSameMessage } from '../session/text/substance.ts';
import { type Side, sidesOf } from './sides.ts';

export type Fate = 'sent' | 'compacted' | 'rewound' | 'copy' | 'never sent';

const HOLDS_A_MESSAGE = /"(message|content|text)"\s*:/;

/** Gives every message of a file its fate. A message with none is lost to a resume, for a reason that nobody meant. */
export class Account {
  /** The branches that leave the live conversation, and hold messages of their own. */
  readonly sides: readonly Side[];
  /** The messages with no fate, in file order. */
  readonly lost: readonly Line[];
  /** The nodes before this index are those that a sent summary stands for. */
  readonly #summarized: number;
  /** So are these, which were written before it and stand after it. */
  readonly #stragglers = new Set<Node>();
  /** But not those of another session in the same file. */
  readonly #foreign: ReadonlySet<Node>;
  readonly #rewound = new Set<Line>();
  /** The linked lines that some client leaves out. */
  readonly #dropped: ReadonlySet<Line>;
  #answered: Set<unknown> | undefined;
  #sentById: Map<string, Line[]> | undefined;

  constructor(readonly session: Session) {
    const { path, sent, resumes } = session;
    const dropped = resumes.flatMap(({ lines }) => {
      const reached = lines === sent ? undefined : new Set(lines);
      return reached ? sent.filter((line) => !reached.has(line)) : [];
    });
    this.#dropped = new Set(dropped);
    const summary = summaryOf(path);
    this.#summarized = summary && !this.#dropped.has(summary.line) ? (path[0]?.index ?? 0) : 0;
    this.#foreign = new Set(otherSessionsBefore(session, this.#summarized));
    for (const node of summary ? session.nodes.slice(this.#summarized) : []) {
      const { parent, isSent, line } = node;
      const isOld = parent && !parent.isSent && this.isCompacted(parent);
      if (isOld && !isSent && line.time < (summary?.line.time ?? 0)) this.#stragglers.add(node);
    }
    this.sides = sidesOf(session, (line) => line.isMessage && !this.#fateAlone(line));
    for (const { nodes, isRewound } of this.sides) if (isRewound) for (const { line } of nodes) this.#rewound.add(line);
    // Most sessions send every message, and a count shows that without a lookup for each.
    const held = session.nodes.reduce((sum, { line, isSent }) => sum + Number(isSent && line.isMessage), 0);
    const isAllSent =
      !dropped.length &&
      held === session.lines.reduce((sum, line) => sum + Number(line.isMessage || (line.flaws & Flaw.broken) > 0), 0);
    this.lost = isAllSent
      ? []
      : session.lines.filter((line) =>
          line.flaws & Flaw.broken ? HOLDS_A_MESSAGE.test(line.text) : line.isMessage && !this.fateOf(line),
        );
  }

  fateOf(line: Line): Fate | undefined {
    return this.#fateAlone(line) ?? (this.#rewound.has(line) ? 'rewound' : undefined);
  }

  /** The fates that do not depend on the branch that the line lies on. */
  #fateAlone(line: Line): Fate | undefined {
    const { session } = this;
    const node = session.nodeOf(line);
    if (line.apiError !== undefined) return 'never sent';
    if (node?.line === line && node.isSent) {
      if (!this.#dropped.has(line)) return 'sent';
      return line.isCounted ? undefined : 'never sent';
    }
    if (!session.isMain(line)) return 'never sent';
    if (!node) return undefined;
    if (this.isCompacted(node)) return 'compacted';
    if (node.line !== line) return isEarlierForm(line, node.line) ? 'copy' : undefined;
    if (this.#hasSentTwin(line)) return 'copy';
    if (this.#isOpenCall(line)) return 'never sent';
    // The client leaves thinking alone out, and its own remarks beside a parallel result or a command.
    return !line.isCounted || line.isMeta || line.isSynthetic || !line.blocks.length ? 'never sent' : undefined;
  }

  isCompacted(node: Node): boolean {
    return (node.index < this.#summarized && !this.#foreign.has(node)) || this.#stragglers.has(node);
  }

  /** Resuming after a crash, 2.1.114 goes on from before a call that has no result. */
  #isOpenCall({ blocks }: Line): boolean {
    if (!blocks.length || !blocks.every(isCall)) return false;
    this.#answered ??= new Set(this.session.lines.flatMap((line) => line.blocks.filter(isResult).map(({ id }) => id)));
    return blocks.every(({ id }) => !this.#answered?.has(id));
  }

  /** The same reply or result, written again under a new uuid. */
  #hasSentTwin(line: Line): boolean {
    const idOf = ({ messageId, hasResult, blocks }: Line) => (hasResult ? blocks[0]?.id : messageId);
    const id = idOf(line);
    if (!id) return false;
    if (!this.#sentById) {
      this.#sentById = new Map();
      for (const other of this.session.sent) {
        const key = idOf(other);
        if (key) addTo(this.#sentById, key, other);
      }
    }
    return this.#sentById.get(id)?.some((other) => isSameMessage(line, other)) ?? false;
  }
}

/** The lines of the conversations before `end` that a new root with another session id follows. */
function otherSessionsBefore(session: Session, end: number): Node[] {
  const starts = session.nodes
    .slice(0, end)
    .filter(({ line }) => line.parent === null && line.isTyped && session.isMain(line));
  const [own] = starts.slice(-1);
  if (!own || starts.length < 2) return [];
  const { sessionId } = own.line.peek();
  return starts
    .filter(({ line }) => line.peek().sessionId !== sessionId)
    .flatMap((start) => subtree(start, (node) => node.index < own.index));
}

/** A later line with the same uuid says the same, or is a revision in the same place. */
const isEarlierForm = (line: Line, later: Line) =>
  (line.type === later.type && line.parent === later.parent) || isSameMessage(line, later);

const takeAccount = (session: Session) => new Account(session);

export const accountOf = (session: Session) => session.derived(takeAccount);
