// The shapes that the library returns and `convert --json` prints. They are public: add keys, and change none.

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
  leftOut: LeftOut[];
  /** The branches that were not taken, newest first. */
  branches: { id: string; messages: number; lastPrompt: string }[];
  /** High estimates: of the whole chat, and of what a resume sends. */
  tokens: { chat: number; sent: number };
  /** The Markdown transcript, where the chat had to be shortened to fit. */
  transcript?: string | undefined;
  archive?: string | undefined;
  remarks: string[];
  /** The session's bytes, where the library was given bytes. */
  output?: Uint8Array;
  /** With `output`: the Markdown to save at `transcript`, which the digest points to. */
  transcriptText?: string;
}

export interface ChatSummary {
  id: string;
  title: string;
  updated: string | null;
  bytes: number;
}
