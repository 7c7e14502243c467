import type { Branch, Severity } from '../api.ts';
import type { Block } from '../session/record/block.ts';
import type { Line } from '../session/record/line.ts';
import type { Session } from '../session/resume/session.ts';
import { count } from '../session/text/words.ts';
import type { BlockChange, Draft } from './draft.ts';

export interface Repair {
  /** What it does, as an order: "link it to the line before". */
  action: string;
  apply(draft: Draft): unknown;
}

/** Something that a step found. Its message holds no conversation text. */
export interface Problem {
  severity: Severity;
  line: Line | undefined;
  message: string;
  repair?: Repair | undefined;
  /** How many messages a resume leaves out because of it. */
  forgets?: number;
  /** The arguments of another cdce command that helps, with TARGET for the session. */
  next?: string;
  branches?: Branch[];
}

/** A check, as the engine runs it: again and again, until it finds nothing more to repair. */
export interface Step {
  id: string;
  /** It decides which lines are live, so later steps have to see its result. */
  isStructural?: boolean;
  /** Its notes are acted on too. */
  isRequested?: boolean;
  find(session: Session): Iterable<Problem> | Promise<Iterable<Problem>>;
}

/** One part of an edit. */
export interface Alteration extends Repair {
  line: Line | undefined;
  /** The state of things that it changes. It holds no conversation text. */
  message: string;
  /** The messages that it takes words from, and that are not loaded. */
  stopped?: Map<string, Line[]>;
}

/** What a user asks for. It runs once, on a session whose structure is repaired. */
export interface Edit {
  id: string;
  plan(session: Session): Iterable<Alteration>;
}

/** A problem, with the step that found it. */
export interface Found extends Problem {
  id: string;
  /** Why its repair was not applied. */
  withheld?: string;
  /** The messages that its repair stopped sending, or took words or media from, by reason. */
  stopped?: Map<string, Line[]>;
}

export const replacing = (block: Block, action: string, change: BlockChange): Repair => ({
  action,
  apply: (draft) => draft.replaceBlock(block, change),
});

export const removing = (blocks: readonly Block[], action: string): Repair => ({
  action,
  apply(draft) {
    for (const block of blocks) draft.removeBlock(block);
  },
});

export const thinkingRemoval = (blocks: number) => `remove ${count(blocks, 'thinking block')}`;

export const removingThinking = (blocks: readonly Block[]) => removing(blocks, thinkingRemoval(blocks.length));
