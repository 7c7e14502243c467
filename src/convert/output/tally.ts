import type { LeftOut } from '../../api.ts';

/** Counts what a conversion leaves out, by kind and reason. */
export class Tally {
  readonly #entries = new Map<string, LeftOut>();

  /** A new tally goes on from `start`, and leaves that as it is. */
  constructor(start?: Tally) {
    for (const [key, entry] of start ? start.#entries : [])
      this.#entries.set(key, { ...entry, names: [...entry.names] });
  }

  get leftOut(): LeftOut[] {
    return [...this.#entries.values()];
  }

  leave(what: string, reason: string, name?: string, count = 1): void {
    if (!count) return;
    const key = `${what}\n${reason}`;
    const entry = this.#entries.get(key) ?? { what, reason, count: 0, names: [] };
    this.#entries.set(key, entry);
    entry.count += count;
    if (name) entry.names.push(name);
  }
}
