import type { Problem, Repair } from '../engine/step.ts';
import type { Filing } from '../session/file/filing.ts';
import type { Line } from '../session/record/line.ts';
import type { Session } from '../session/resume/session.ts';

export const PHASES = ['lines', 'records', 'chain', 'conversation', 'metadata'] as const;
export type Phase = (typeof PHASES)[number];

/** Something that `cdce explain` can explain. The check reference is made from these too. */
export interface Topic {
  id: string;
  summary: string;
  cause: string;
  repair: string;
  /** Which client versions it affects. */
  clients: string;
  /** Errors that point here. Matched with backticks removed. */
  errors?: RegExp;
  /** Errors that point elsewhere first, but that this can cause too. */
  mayCause?: RegExp;
}

export interface Context {
  strict: boolean;
  filing: Filing | undefined;
  /** The API error that the session ends on, if it points to this check. */
  recorded: { line: Line; text: string } | undefined;
  /** The first line at which each check so far found a fault. */
  faults: ReadonlyMap<string, Line | undefined>;
  topicsOf(errorText: string): Topic[];
}

export interface Check extends Topic {
  phase: Phase;
  /** When named in `--only`, it needs the compacted history too. */
  readsHistory?: boolean;
  find(session: Session, context: Context): Iterable<Problem>;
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
