// The shapes that the library returns and `--json` prints. They are public: add keys, and change none.

export type Severity = 'error' | 'warning' | 'note';

export interface Branch {
  /** For `fix --leaf`. */
  id: string;
  isLive: boolean;
  /** How many messages a resume from it sends. */
  messages: number;
  lastPrompt?: string | undefined;
  /** Where it parts from the other branches, and its first words from there. */
  line?: number | undefined;
  opening?: string | undefined;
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
  /** `doctor` ran inside this session. */
  isCurrent?: boolean;
  /** Why the file could not be read or written. */
  failure?: string;
}

/** From the library, for a session that was named by id or title. The commands list subagents as files of their own. */
export type WithSubagents<Result> = Result & { subagents?: Result[] };

export interface Change {
  check: string;
  line: number | null;
  message: string;
  action: string;
  /** The lines that it stopped sending, or took words or media from. Absent where it took nothing. */
  stopped?: { reason: string; lines: number[] }[];
}

/** A finding without its message, which can quote the conversation. */
export type FindingPlace = Pick<Finding, 'check' | 'severity' | 'line' | 'fixable'>;

export interface Anonymized {
  /** The copy's path, or with no `out` its bytes. */
  written?: string;
  output?: Uint8Array;
  bytes: number;
  /** The copy's findings. */
  findings: FindingPlace[];
  /** They are the original's. */
  isFaithful: boolean;
  /** The findings that only the original has, and only the copy. */
  lost: FindingPlace[];
  gained: FindingPlace[];
  /** What no copy of one file can hold: the files of subagents, and findings that come from where the original lies. */
  leftOut: { subagents: number; findings: FindingPlace[] };
}

/** What a resume sends. */
export interface Measure {
  messages: number;
  /** An estimate. */
  tokens: number;
}

/** `notes`: the client's reminders, the output of commands, and what `trim` says of its work. */
export type ContextKind = 'prompts' | 'replies' | 'toolCalls' | 'toolOutput' | 'thinking' | 'media' | 'notes';

export interface ContextItem {
  line: number;
  kind: ContextKind;
  tokens: number;
  /** The tool and what it worked on, or the first words. */
  about?: string | undefined;
}

/** What fills the context of a resume, in estimated tokens. The system prompt and the tools are not in it. */
export interface Context {
  tokens: number;
  /** `recorded`: the estimate from the text is corrected by the API's counts in this session. */
  basis: 'recorded' | 'text';
  kinds: Record<ContextKind, number>;
  /** The ten largest blocks, largest first. */
  largest: ContextItem[];
}

export interface RepairResult extends Diagnosis {
  changes: Change[];
  /** With the option `diff`. */
  diff?: Difference[] | undefined;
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

export interface TrimResult extends RepairResult {
  /** The budget, in tokens. */
  maxTokens: number;
  context: { before: Context; after: Context };
  /** Where the session fits: what a trim to a smaller budget would free, with every prompt and reply kept. */
  couldFree?: { tokens: number; maxTokens: number } | undefined;
  /** The Markdown transcript of the whole session. */
  transcript?: string;
}

/** One session of a `move`. */
export interface Moved {
  id: string;
  title: string | undefined;
  from: string;
  to: string;
  changes: Change[];
}

/** All that one `move` took along. */
export interface MoveResult {
  moved: Moved[];
  /** The folders that the client had run in, each with its new place. Empty where only single sessions moved. */
  projects: { from: string; to: string }[];
  /** How many files besides sessions, such as memories; prompts in `history.jsonl`; and entries in `.claude.json`. */
  files: number;
  prompts: number;
  entries: number;
  remarks: string[];
}

/** A change that can be taken back. */
export interface ListedBackup {
  command: string;
  /** Absent where the record is damaged. */
  time?: string;
  /** The size of all its backups. */
  bytes: number;
  /** The session's backup; for a move, the undo record. */
  path: string;
  /** Where the change left the sessions that it concerns. */
  sessions: string[];
}

export interface ScrubOptions {
  /** Every session, in place of targets. */
  all?: boolean | undefined;
  /** Texts to erase, besides what the rules find. */
  text?: string | readonly string[] | undefined;
  dryRun?: boolean | undefined;
  configDir?: string | undefined;
}

export interface ScrubbedSecret {
  /** Such as `Anthropic key`, `password in a URL` or `given text`. */
  kind: string;
  /** Enough to tell which key it is, and nothing of a password. */
  masked: string;
  /** How many copies and pieces of it are erased. */
  copies: number;
  /** Where the first of them stands. */
  path?: string;
  line?: number;
}

export interface ScrubbedFile {
  path: string;
  /** `side file`: what lies in a session's folder. `cdce`: a backup, or another of cdce's own files. */
  role: 'session' | 'side file' | 'history' | 'cdce' | 'other';
  copies: number;
}

export interface ScrubResult {
  dryRun: boolean;
  secrets: ScrubbedSecret[];
  /** The files that were changed, or in a dry run would be. */
  files: ScrubbedFile[];
  /** The files that still hold one of the secrets, each with the reason, and any `session` to scrub next. */
  remaining: (ScrubbedFile & { reason: 'not targeted' | 'not a session' | 'format' | 'hard link'; session?: string })[];
  /** The files and folders that could not be searched. */
  unread: { path: string; failure: string }[];
  /** Blocks that were signed over a secret. A dry run does not count them. */
  removedThinking?: number;
}

export interface Undone {
  /** Where the session is now. */
  path: string;
  command: string;
  time: string;
  /** How much was appended after the change, and is kept. */
  keptBytes: number;
  /** The sessions that the change concerned, where they are now. */
  sessions: string[];
  /** Every file and folder that was restored, moved back or removed. */
  files: string[];
  /** On what came later, and stays where it is. */
  remarks?: string[];
}

export interface FindOptions {
  /** A project's path, or the name of its folder. */
  project?: string | undefined;
  /** Only sessions that changed since: an age such as `3d`, or a date. */
  since?: string | Date | undefined;
  /** Search tool calls, their output and subagents too. */
  tools?: boolean | undefined;
  /** Default: `best` with words, and `date` without. */
  sort?: 'best' | 'date' | 'size' | undefined;
  /** Return only so many sessions. */
  limit?: number | undefined;
  configDir?: string | undefined;
}

export type MatchRole = 'user' | 'assistant' | 'title' | 'tool';

export interface Match {
  line: number;
  role: MatchRole;
  snippet: string;
  /** What a resume does with the message. One that is `hidden` is cut off by damage. */
  fate?: 'sent' | 'compacted' | 'rewound' | 'hidden' | 'never sent';
  /** The subagent's file, where it is not in the session's own. */
  path?: string;
}

export interface DiskUse {
  /** The session's own file. */
  bytes: number;
  /** Its subagents, and all else in its folder. */
  sideBytes: number;
  backupBytes: number;
}

export interface FoundSession extends Subject {
  id: string;
  path: string;
  /** The best 20, best first. */
  matches: Match[];
  matchCount: number;
  /** With no words, or sorted by size. */
  disk?: DiskUse;
  /** The command that resumes it. */
  resume?: string | undefined;
}

export interface FindResult {
  sessions: FoundSession[];
  /** How many there are, before `limit`. */
  total: number;
  /** Of all of those; with no words, or sorted by size. */
  disk?: DiskUse;
  /** The files that could not be searched. */
  failures: { path: string; message: string }[];
}

/** A field of a line, as text to read. A long value is cut down to where it differs. */
export interface FieldChange {
  path: string;
  before?: string;
  after?: string;
}

/** What a change does to one line. */
export interface Difference {
  /** A message is sent again (`back`) or no longer (`gone`); a line is `added` to the file, `removed` or `changed`. */
  kind: 'back' | 'gone' | 'added' | 'removed' | 'changed';
  /** In the file as it was. */
  line: number;
  /** `user` or `assistant`, or else the record's type. */
  role: string;
  /** The start of what it says. */
  text: string;
  reason?: string | undefined;
  fields?: FieldChange[];
}

export interface ShowOptions {
  /** Default: text. */
  format?: 'text' | 'markdown' | 'html' | 'json' | undefined;
  /** Unfold tool calls, their output and the client's notes. */
  tools?: boolean | undefined;
  /** Unfold the branches that were rewound. */
  branches?: boolean | undefined;
  configDir?: string | undefined;
}

export interface ConvertOptions {
  /** The project that the session belongs to. Default: the current folder. */
  cwd?: string | undefined;
  /** Default: the chat's own uuid. */
  sessionId?: string | undefined;
  slug?: string | undefined;
  /** A folder or zip of `FILE_UUID.EXT` files. Default: `files/` or `chat-images.zip` beside the input. */
  filesDir?: string | undefined;
  /** The client version stamped on lines. */
  version?: string | undefined;
  gitBranch?: string | undefined;
  keepTools?: boolean | undefined;
  flattenThinking?: boolean | undefined;
  /** The id of a message on the branch to take, or a unique prefix of one. */
  branch?: string | undefined;
  /** A claude.ai project of the input to attach, by its name or id. */
  project?: string | undefined;
  /** Tokens, as in `60000` and `'60k'`, or a share of the chat, as in `'25%'`. */
  maxTokens?: number | string | undefined;
  /** Keep a readable copy under this folder. */
  archive?: string | undefined;
  /** Write the session here, and not in the config folder. */
  out?: string | undefined;
  dryRun?: boolean | undefined;
  configDir?: string | undefined;
}

/** What a resume sends to the model. */
export interface Carried {
  messages: number;
  toolCalls: number;
  artifacts: number;
  attachments: number;
  images: number;
  documents: number;
  citations: number;
  thinking: number;
}

export interface LeftOut {
  what: string;
  reason: string;
  count: number;
  names: string[];
}

/** A file in the session's own folder, which the session names to the model. */
export interface StoredFile {
  what: 'file' | 'artifact' | 'upload' | 'project document';
  /** As the chat knows it. */
  name: string;
  path: string;
  bytes: number;
  /**
   * `original`: the bytes that claude.ai gave. `replayed`: rebuilt from the chat's tool calls. `stale`: replayed, and
   * perhaps changed since by a shell command. `outdated`: fetched, before a command that may have changed it.
   * `earlier`: a version that a later one follows.
   */
  state: 'original' | 'replayed' | 'stale' | 'outdated' | 'earlier';
}

/** `forked`: the earlier import went on in the terminal, so the chat's new state became a second session. */
export type Outcome = 'created' | 'unchanged' | 'extended' | 'replaced' | 'forked';

export interface Conversion {
  /** The chat's id. */
  chat: string;
  title: string;
  sessionId: string;
  /** The project folder to resume from. */
  cwd: string;
  path: string;
  outcome: Outcome;
  carried: Carried;
  stored: StoredFile[];
  leftOut: LeftOut[];
  /** The name of the claude.ai project whose instructions the session starts with. */
  project?: string | undefined;
  /** The branches that were not taken, newest first. */
  branches: { id: string; messages: number; lastPrompt: string }[];
  /** Estimates: of the whole chat, and of what a resume sends. */
  tokens: { chat: number; sent: number };
  /** The Markdown transcript, where the chat had to be shortened to fit. */
  transcript?: string | undefined;
  archive?: string | undefined;
  remarks: string[];
  /** The session's bytes, where the library was given bytes. */
  output?: Uint8Array;
  /** With `output`: the Markdown to save at `transcript`, which the session points to. */
  transcriptText?: string;
}

export interface ProjectSummary {
  id: string;
  name: string;
  documents: number;
}

export interface ChatSummary {
  id: string;
  title: string;
  updated: string | null;
  bytes: number;
}
