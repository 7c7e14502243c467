import type { LeftOut } from '../../api.ts';
import { addTo } from '../../session/groups.ts';

/** Counts what a conversion leaves out, by kind and reason. */
export class Tally {
  readonly leftOut: LeftOut[] = [];
  readonly #byKind = new Map<string, LeftOut[]>();

  /** A new tally goes on from `start`, and leaves that as it is. */
  constructor(start?: Tally) {
    for (const entry of start?.leftOut ?? []) this.#add({ ...entry, names: [...entry.names] });
  }

  leave(what: string, reason: string, name?: string, count = 1): void {
    if (!count) return;
    const entry =
      this.#byKind.get(what)?.find((other) => other.reason === reason) ??
      this.#add({ what, reason, count: 0, names: [] });
    entry.count += count;
    if (name) entry.names.push(name);
  }

  #add(entry: LeftOut): LeftOut {
    this.leftOut.push(entry);
    addTo(this.#byKind, entry.what, entry);
    return entry;
  }
}
