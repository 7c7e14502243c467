import { applyDraft } from '../../engine/apply.ts';
import { Draft } from '../../engine/draft.ts';
import { asString } from '../../session/json.ts';
import { Line } from '../../session/record/line.ts';
import { contentOf, setContent } from '../../session/record/record.ts';
import { eachReference } from '../../session/record/references.ts';
import { trimMarkOf } from '../../session/record/trim-mark.ts';
import type { Session } from '../../session/resume/session.ts';
import { isShortened } from './shortened.ts';

/** The boundary that the conversation starts at, if a trim wrote it. */
export function trimBoundaryOf({ path }: Session): Line | undefined {
  const root = path[0]?.line;
  return root?.isBoundary && trimMarkOf(root.peek()) ? root : undefined;
}

/** For each line that the last trim wrote, the line of the history in its place. Undefined where any is not in the file. */
function originsOf(session: Session): Map<Line, string | null> | undefined {
  const boundary = trimBoundaryOf(session);
  if (!boundary) return undefined;
  const since = session.lines.slice(session.lines.indexOf(boundary));
  const copies = since.filter((line) => line.copyOf);
  const leaf = asString(boundary.peek().logicalParentUuid) ?? '';
  if (![leaf, ...copies.map((line) => line.copyOf ?? '')].every((id) => session.byUuid.has(id))) return undefined;
  const first = copies[0] && session.byUuid.get(copies[0].copyOf ?? '');
  const opening = [boundary, ...since.filter((line) => line.isSummary && line.parent === boundary.uuid)];
  return new Map([
    ...opening.map((line) => [line, first ? (first.line.parent ?? null) : leaf] as const),
    ...copies.map((line, at) => [line, at === copies.length - 1 ? leaf : (line.copyOf ?? null)] as const),
  ]);
}

function takeOut(draft: Draft, origins: ReadonlyMap<Line, string | null>): void {
  const byUuid = new Map([...origins].map(([line, origin]) => [line.uuid, origin]));
  for (const line of draft.session.lines) {
    if (origins.has(line)) draft.replace(line, []);
    else if ([line.parent ?? '', ...line.references].some((id) => byUuid.has(id)))
      draft.update(line, (record) => {
        if (byUuid.has(line.parent ?? '')) record.parentUuid = byUuid.get(line.parent ?? '');
        eachReference(record, (id, holder, key) => byUuid.has(id) && Reflect.set(holder, key, byUuid.get(id)));
      });
  }
  draft.release(origins.keys(), "they were an earlier trim's copies, and this one's take their place");
}

/** A repair or an edit made to a whole copy, such as taking out an image, holds for its original too. */
function asLastSent(original: Line, copy: Line | undefined): Line {
  if (!copy || copy.length === original.length || isShortened(copy)) return original;
  const record = original.read();
  setContent(record, contentOf(copy.peek()));
  return Line.of(record, original.number);
}

export interface Conversation {
  lines: readonly Line[];
  /** The last line of its chain. */
  leaf: Line;
  takeOutEarlier?(draft: Draft): void;
}

/**
 * The conversation to trim. An earlier trim's lines are taken out of the file, and what was said since comes to follow
 * the originals. So stubs are always made from originals, and a file holds one set of copies.
 */
export function untrim(session: Session, leaf: Line): Conversation {
  const asItStands = { lines: session.sent, leaf };
  const origins = originsOf(session);
  if (!origins) return asItStands;
  const trial = new Draft(session);
  takeOut(trial, origins);
  const whole = applyDraft(trial).session;
  const sent = new Set(whole.sent.map((line) => line.uuid));
  const isKept = (line: Line) =>
    !line.isSpoken || (origins.has(line) && !line.copyOf) || sent.has(line.copyOf ?? line.uuid);
  if (!whole.leaf || !session.sent.every(isKept)) return asItStands;
  const copies = new Map(session.sent.map((line) => [line.copyOf, line]));
  return {
    lines: whole.sent.map((line) => asLastSent(line, copies.get(line.uuid))),
    leaf: whole.leaf.line,
    takeOutEarlier: (draft) => takeOut(draft, origins),
  };
}
