import type { Carried, LeftOut } from '../../api.ts';

/** Counts what a conversion carries over, and what it leaves out and why. */
export class Tally {
  readonly carried: Carried = {
    messages: 0,
    toolCalls: 0,
    artifacts: 0,
    attachments: 0,
    images: 0,
    documents: 0,
    citations: 0,
    thinking: 0,
  };
  readonly leftOut: LeftOut[] = [];

  leave(what: string, reason: string, name?: string): void {
    let entry = this.leftOut.find((other) => other.what === what && other.reason === reason);
    if (!entry) {
      entry = { what, reason, count: 0, names: [] };
      this.leftOut.push(entry);
    }
    entry.count++;
    if (name) entry.names.push(name);
  }
}
