import { asString } from '../../session/json.ts';
import type { Line } from '../../session/record/line.ts';

/** The lines that were written more than once: for each, all its copies in file order. */
export type Copies = readonly (readonly Line[])[];

/** Of equal copies, the one that stands where the client first wrote it. The others were replayed, before or after. */
export function originalsOf(links: readonly Line[], copies: Copies): Set<Line> {
  const groupOf = new Map(copies.flatMap((group) => group.map((line) => [line, group] as const)));
  const misfits = new Map<Line, number>();
  // How far a copy's time lies outside those of the nearest lines that were written once.
  for (const [direction, order] of [
    [1, links],
    [-1, links.toReversed()],
  ] as const) {
    let edge = Number.NaN;
    for (const line of order) {
      if (!groupOf.has(line)) edge = line.time;
      else misfits.set(line, (misfits.get(line) ?? 0) + (Math.max(0, (edge - line.time) * direction) || 0));
    }
  }

  const best = new Map<readonly Line[], number>();
  for (const [line, group] of groupOf) best.set(group, Math.min(best.get(group) ?? Infinity, misfits.get(line) ?? 0));
  const all = new Set(links.map(({ uuid }) => uuid));
  const placed = new Set<unknown>();
  const originals = new Map<readonly Line[], Line>();
  const fallbacks = new Map<readonly Line[], Line>();
  for (const line of links) {
    const group = groupOf.get(line);
    if (group && (originals.has(group) || misfits.get(line) !== best.get(group))) continue;
    const follows = line.isBoundary ? asString(line.peek().logicalParentUuid) : line.parent;
    if (group && !fallbacks.has(group)) fallbacks.set(group, line);
    if (group && all.has(follows ?? '') && !placed.has(follows)) continue;
    placed.add(line.uuid);
    if (group) originals.set(group, line);
  }
  return new Set(copies.flatMap((group) => originals.get(group) ?? fallbacks.get(group) ?? []));
}

export interface Detour {
  /** A new line that hangs from the end of a replay. */
  line: Line;
  /** The line that the conversation had reached before the replay. */
  end: Line;
}

/** After writing old lines again, a client goes on from the last of them, and not from where the conversation was. */
export function detoursOf(links: readonly Line[], replayed: ReadonlySet<Line>): Detour[] {
  const detours: Detour[] = [];
  const seen = new Set<unknown>();
  const continued = new Set(links.flatMap((line) => (replayed.has(line) ? [] : line.parent)));
  let end: Line | undefined;
  for (const [at, line] of links.entries()) {
    if (replayed.has(line) || line.isSidechain !== (end ?? line).isSidechain) continue;
    const previous = links[at - 1];
    const followsReplay = previous && replayed.has(previous) && line.parent === previous.uuid && seen.has(line.parent);
    // A parallel result hangs from an earlier line in any case.
    if (end && followsReplay && end.uuid !== line.parent && !continued.has(end.uuid) && !line.hasResult)
      detours.push({ line, end });
    seen.add(line.uuid);
    if (line.type !== 'progress') end = line;
  }
  return detours;
}
