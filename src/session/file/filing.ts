import type { Line } from '../record/line.ts';

/** What is known of a session's file from where it lies. */
export interface Filing {
  id: string;
  /** It lies in a project of the config folder, where the client lists it. */
  isInProject: boolean;
  /** Until the client's cleanup deletes it. */
  daysLeft: number;
  /** Whether a local file that the session names is gone. */
  isMissing(file: string): boolean;
  /** The other versions of it that a sync tool left beside it. */
  conflictCopies: readonly { name: string; lines: readonly Line[] }[];
}
