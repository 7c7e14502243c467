// The shapes that the library returns and `--json` prints. They are public: add keys, and change none.

export type Severity = 'error' | 'warning' | 'note';

export interface Branch {
  /** For `fix --leaf`. */
  id: string;
  isLive: boolean;
  /** How many messages a resume from it sends. */
  messages: number;
  lastPrompt?: string | undefined;
}

export interface Finding {
  check: string;
  severity: Severity;
  /** Counted from 1; null where the finding concerns the whole file. */
  line: number | null;
  message: string;
  /** Whether `fix` repairs it unasked. */
  fixable: boolean;
  /** What the repair does. A note with one is repaired by `fix --only CHECK`. */
  repair?: string | undefined;
  /** The arguments of another cdce command that helps, with TARGET for the session. */
  next?: string | undefined;
  branches?: Branch[] | undefined;
}

/** Which session a report is about. Input given as bytes has only a size and perhaps a title. */
export interface Subject {
  path?: string | undefined;
  id?: string | undefined;
  title?: string | undefined;
  /** The folder that the session ran in. */
  project?: string | undefined;
  /** For a subagent's file, the id of its session. */
  subagentOf?: string | undefined;
  bytes: number;
  modified?: string | undefined;
}

export type Verdict = 'healthy' | 'warning' | 'error' | 'unreadable';

export interface Diagnosis extends Subject {
  verdict: Verdict;
  findings: Finding[];
  /** How many messages a resume sends today, and how many once the chain is whole. */
  messages?: { sent: number; total: number };
  /** Why the file could not be read or written. */
  failure?: string;
}

export interface Change {
  check: string;
  line: number | null;
  message: string;
  action: string;
}

/** What a resume sends. */
export interface Measure {
  messages: number;
  /** A high estimate. */
  tokens: number;
}

export interface RepairResult extends Diagnosis {
  changes: Change[];
  before?: Measure;
  after?: Measure;
  /** By how much the file shrinks; negative where it grows. */
  freedBytes?: number;
  /** The file that was written; absent after a dry run, or where nothing had to change. */
  written?: string;
  backup?: string;
  remarks?: string[];
  /** The resulting session, for input given as bytes. */
  output?: Uint8Array;
}
