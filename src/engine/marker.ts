import type { Line } from '../session/record/line.ts';

// A marker is a system line that cdce appends, so that the branch that it hangs from ends the file.

/** Stored in sessions, and read back as evidence: never change these. */
const TEXTS = {
  /** The user chose this branch. */
  choice: 'cdce: the session resumes here',
  /** A repair keeps this branch live. */
  repair: 'cdce: the conversation ends here',
} as const;

export type MarkerKind = keyof typeof TEXTS;

export const markerFields = (kind: MarkerKind) => ({
  type: 'system',
  subtype: 'informational',
  content: TEXTS[kind],
  level: 'info',
});

const textOf = (line: Line) => (line.subtype === 'informational' ? line.peek().content : undefined);

export const isChoice = (line: Line) => textOf(line) === TEXTS.choice;
export const isMarker = (line: Line) => isChoice(line) || textOf(line) === TEXTS.repair;
