import type { Problem, Repair } from '../engine/step.ts';
import type { ApiError, RecordedError } from '../session/api-error/api-error.ts';
import type { MediaType } from '../session/api-error/media.ts';
import type { Subject } from '../session/api-error/subject.ts';
import type { Filing } from '../session/file/filing.ts';
import type { Line } from '../session/record/line.ts';
import type { Session } from '../session/resume/session.ts';

export const PHASES = ['lines', 'records', 'chain', 'account', 'conversation', 'metadata'] as const;
export type Phase = (typeof PHASES)[number];

/** Something that `cdce explain` can explain. The check reference is made from these too. */
export interface Topic {
  id: string;
  summary: string;
  cause: string;
  repair: string;
  /** Which client versions it affects. */
  clients: string;
  /** What the API errors that point here are about. The first is this topic's own. */
  subjects?: readonly Subject[];
  /** Narrows those errors to one type of media. */
  media?: MediaType;
  /** The client's own messages that point here. Matched with backticks removed. */
  errors?: RegExp;
  /** Errors that point elsewhere first, but that this can cause too. */
  mayCause?: RegExp | Subject;
}

/** Has the bytes of an image or PDF written along with the change, and says where. */
export type SaveMedia = (bytes: Buffer, type: string | undefined) => string;

export interface Context {
  strict: boolean;
  /** The user's answer, where the file does not say what a prompt follows. */
  parent: string | undefined;
  filing: Filing | undefined;
  /** Missing where nothing is written. */
  saveMedia: SaveMedia | undefined;
  /** The API errors that the session ends on, and that are about this check's subjects. */
  recorded: readonly RecordedError[];
  topicsOf(error: ApiError): Topic[];
  /** The chosen checks of what the API refuses. */
  conversationChecks: readonly Topic[];
  /** What another chosen check finds in the same session, notes aside. */
  faultsOf(topic: Topic): Promise<Problem[]>;
}

export interface Check extends Topic {
  phase: Phase;
  /** When named in `--only`, it needs the compacted history too. */
  readsHistory?: boolean;
  find(session: Session, context: Context): Iterable<Problem> | Promise<Iterable<Problem>>;
}

export const error = (line: Line | undefined, message: string, repair?: Repair): Problem => ({
  severity: 'error',
  line,
  message,
  repair,
});
export const warning = (line: Line | undefined, message: string, repair?: Repair): Problem => ({
  severity: 'warning',
  line,
  message,
  repair,
});
/** A note's repair is opt-in: `fix` applies it only when `--only` names the check. */
export const note = (line: Line | undefined, message: string, repair?: Repair): Problem => ({
  severity: 'note',
  line,
  message,
  repair,
});

export const BOTH_CLIENTS = 'Both tested clients, 2.1.114 and 2.1.358.';
