export const DRY_RUN = 'This was a dry run: nothing was written.';

/** What a command, or the same action on the screen, says when it has nothing to do. */
export const IDLE = {
  fix: 'Nothing to repair',
  stripThinking: 'No thinking to remove',
  trim: 'The session already fits the budget',
} as const;
