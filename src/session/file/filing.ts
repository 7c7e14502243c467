/** What is known of a session's file, where it lies in a config folder. */
export interface Filing {
  id: string;
  /** Until the client's cleanup deletes it. */
  daysLeft: number;
}
