/** A failure that the user can act on. The message is the whole report: it names the cause and the way out. */
export class Refusal extends Error {
  override name = 'Refusal';

  constructor(
    message: string,
    /** Rows to list under the message, such as the candidates for an ambiguous name. */
    readonly details: readonly string[] = [],
  ) {
    super(message);
  }
}
