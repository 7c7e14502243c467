import type { Line } from '../record/line.ts';

/** How far ahead the client's cleanup is pointed out. */
export const NOTICE_DAYS = 7;

/** What is known of a session's file from where it lies. */
export interface Filing {
  id: string;
  /** It lies in a project of the config folder, where the client lists it. */
  isInProject: boolean;
  /** Until the client's cleanup deletes it, rounded up. It stops at one past the notice, so that it seldom outdates a cached result. */
  daysLeft: number;
  /** How many days longer it is kept if Claude Desktop wrote to it last. */
  desktopExtraDays: number;
  /** The file that sets how long it is kept, where that overrides the user's settings. */
  retentionSetBy: string | undefined;
  /** Of the folders that the session names, the one that it is filed under, if that is gone or a link stands in its place. */
  lostFolder(folders: readonly string[]): string | undefined;
  /** Where such a link leads. */
  linkedTo(folder: string): string | undefined;
  /** Whether a local file that the session names is gone. */
  isMissing(file: string): boolean;
  /** The other versions of it that a sync tool left beside it. */
  conflictCopies: readonly { name: string; lines: readonly Line[] }[];
}
