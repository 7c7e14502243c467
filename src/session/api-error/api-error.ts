import type { Line } from '../record/line.ts';
import type { Session } from '../resume/session.ts';
import { type StatedLimits, statedLimits } from './stated-limits.ts';
import { type Subject, subjectOf } from './subject.ts';
import { readWording, type Wording } from './wording.ts';

/** What an error says, whoever worded it. */
export interface ApiError extends Wording {
  subject: Subject | undefined;
  limits: StatedLimits;
}

export interface RecordedError extends ApiError {
  line: Line;
}

export function readError(errorText: string): ApiError {
  const wording = readWording(errorText);
  return { ...wording, subject: subjectOf(wording), limits: statedLimits(wording.text) };
}

const readErrors = new WeakMap<Line, RecordedError>();

export function errorAt(line: Line): RecordedError {
  const error = readErrors.get(line) ?? { ...readError(line.apiError ?? ''), line };
  readErrors.set(line, error);
  return error;
}

/** The errors that the session ends on, oldest first: neither a reply nor a compaction shows that they have passed. */
export function standingErrors(session: Session, ...subjects: Subject[]): RecordedError[] {
  const pending = session.pendingErrors;
  if (!pending.length) return [];
  const kept = new Set(session.compaction?.kept.map((node) => node.line));
  return pending
    .filter((line) => !kept.has(line))
    .map(errorAt)
    .filter(({ subject }) => !subjects.length || (subject && subjects.includes(subject)));
}

/** The lowest limit of this kind that any of the errors states. */
export function lowestLimit(errors: readonly ApiError[], kind: keyof StatedLimits): number | undefined {
  return errors.flatMap(({ limits }) => limits[kind] ?? []).sort((a, b) => a - b)[0];
}
