import { sentBesides } from '../../engine/branches.ts';
import type { Draft } from '../../engine/draft.ts';
import type { Problem } from '../../engine/step.ts';
import type { Line } from '../../session/record/line.ts';
import type { Session } from '../../session/resume/session.ts';
import { pathTo } from '../../session/resume/tree.ts';
import { substanceOf } from '../../session/text/substance.ts';
import { count } from '../../session/text/words.ts';
import { Scales } from '../chain/evidence/weigh.ts';
import { BOTH_CLIENTS, type Check, error, note, warning } from '../check.ts';
import { type Copies, type Detour, detoursOf, originalsOf } from './replay.ts';

interface Sorted {
  copies: Copies;
  /** A line that says something else under the uuid of an earlier one, with that one. */
  others: [Line, Line][];
}

function sortOut(links: readonly Line[], lastChild: ReadonlyMap<unknown, number>): Sorted {
  const firsts = new Map<unknown, Line>();
  const contents = new Map<unknown, Map<string, Line[]>>();
  const others: Sorted['others'] = [];
  for (const line of links) {
    const first = firsts.get(line.uuid);
    if (!first) {
      firsts.set(line.uuid, line);
      continue;
    }
    const byContent = contents.get(line.uuid) ?? new Map([[substanceOf(first), [first]]]);
    contents.set(line.uuid, byContent);
    const content = substanceOf(line);
    const twins = byContent.get(content);
    const [twin] = twins ?? [];
    // The same words further down the chain are a new message: people do say "continue" twice.
    const isSaidAgain =
      twin && line.parent !== twin.parent && line.time !== twin.time && (lastChild.get(line.uuid) ?? -1) > line.number;
    if (twins && !isSaidAgain) twins.push(line);
    else others.push([line, first]);
    if (!twins) byContent.set(content, [line]);
  }
  const copies = [...contents.values()].flatMap((byContent) =>
    [...byContent.values()].filter(({ length }) => length > 1),
  );
  return { copies, others };
}

/** Of copies that differ in their parents, those whose link is the true one. */
function bestLinked(session: Session, group: readonly Line[]): readonly Line[] {
  const holds = ({ parent, uuid }: Line) => parent !== uuid && session.byUuid.has(parent ?? '');
  const [first] = group;
  const isFirstLine = first?.parent === null && session.nodeOf(first)?.index === 0;
  const right = (isFirstLine ? first : group.find(holds)) ?? first;
  return group.filter(({ parent }) => parent === right?.parent);
}

/** A copy that hangs from a compaction under a new parent is the one that is meant to be sent. */
function isCarriedOver(session: Session, group: readonly Line[]): boolean {
  const [first, last] = [group[0], group.at(-1)];
  const floor = session.compaction?.boundary;
  const parent = session.byUuid.get(last?.parent ?? '');
  if (!first || !floor || !parent || first.parent === last?.parent) return false;
  return first.number < floor.line.number && parent.index >= floor.index;
}

/** A rewind can end up beside a replay by chance; then `usage` shows that the later lines were not sent. */
function isRewind(session: Session, { line, end }: Detour): boolean {
  const [node, before] = [session.nodeOf(line), session.nodeOf(end)];
  return Boolean(node && before && line.isTyped && new Scales(session, []).wasRewound(node, before));
}

function* replayProblems(session: Session, links: readonly Line[], copies: Copies): Generator<Problem> {
  const originals = originalsOf(
    links,
    copies.map((group) => bestLinked(session, group)),
  );
  const originalOf = new Map(
    copies.flatMap((group) => {
      const original = group.find((line) => originals.has(line));
      return group.flatMap((line) => (original && line !== original ? [[line, original] as const] : []));
    }),
  );
  const replayed = new Set(originalOf.keys());
  const detours = new Map(
    detoursOf(links, replayed).flatMap((detour) =>
      isRewind(session, detour) ? [] : [[detour.line, detour.end] as const],
    ),
  );
  const last = links.findLast((line) => session.isMain(line) && line.type !== 'progress');

  const floor = links.findLast((line) => line.isBoundary && !replayed.has(line))?.number ?? 0;

  let released: Draft | undefined;
  const release = (draft: Draft) => {
    if (draft === released) return;
    released = draft;
    const end = session.nodeOf(
      links.findLast((line) => !replayed.has(line) && session.isMain(line) && line.type !== 'progress') ??
        (last as Line),
    );
    const parentOf = (node: NonNullable<typeof end>) => {
      const before = detours.get(node.line);
      return before ? session.nodeOf(before) : node.parent;
    };
    // A kept tail lies along the path, yet only one of the clients sends it from there.
    const compacted = [...originalOf].flatMap(([copy, original]) => (original.number < floor ? [copy] : []));
    draft.release(
      [...sentBesides(session, pathTo(end, parentOf)), ...compacted],
      'compacted or rewound, and sent only because they were written again',
    );
  };

  for (let at = 0; at < links.length; at++) {
    const run: Line[] = [];
    for (let line = links[at]; line && replayed.has(line); line = links[++at]) run.push(line);
    const [first] = run;
    if (!first) continue;
    const next = links[at];
    const end = next && detours.get(next);
    const isRelinked = run.some((line) => line.parent !== originalOf.get(line)?.parent);
    // A line counts as standing where its first copy does, which a compaction may drop.
    const isDropped = first.number < floor && floor < (originalOf.get(first)?.number ?? 0);
    const isHarmful = end || isRelinked || isDropped || run.some((line) => line === last || line.isBoundary);
    const what = run.length > 1 ? `${count(run.length, 'line')} from here are copies, from` : 'a copy of';
    const harm = end ? ', and the conversation went on from the last copy' : isRelinked ? ', with another parent' : '';
    yield (isHarmful ? error : warning)(
      first,
      `${what} line ${session.numberOf(originalOf.get(first) ?? first)}${harm}`,
      {
        action: `remove the ${run.length > 1 ? 'copies' : 'copy'}${end ? `, and link what follows to line ${session.numberOf(end)}` : ''}`,
        apply(draft) {
          for (const line of run) draft.replace(line, []);
          if (next && end) draft.set(next, { parentUuid: end.uuid });
          if (end || isDropped || run.includes(last as Line)) release(draft);
        },
      },
    );
  }
}

export const duplicateUuid: Check = {
  id: 'duplicate-uuid',
  phase: 'records',
  summary: 'No two lines share a uuid.',
  cause:
    'Lines were written again after a dropped connection, a second compaction or a sync, or a hook reused a uuid. The later line takes the place of the earlier, which can cut the chain, close a loop, or bring compacted history back.',
  repair:
    'Keeps the copy that stands in its place and whose parent holds, and links what went on from a replay to where the conversation had been. Where the contents differ, gives the later line a new uuid.',
  clients: BOTH_CLIENTS,
  *find(session) {
    const links = session.lines.filter((line) => line.isLink && line.uuid);
    if (links.length === session.nodes.length) return;
    const lastChild = new Map(links.map((line) => [line.parent, line.number]));
    const { copies, others } = sortOut(links, lastChild);
    // A tail that is carried over starts under a new parent, and goes on under its old ones.
    const carried = new Set<unknown>();
    for (const group of copies.toSorted((a, b) => (a.at(-1)?.number ?? 0) - (b.at(-1)?.number ?? 0)))
      if (isCarriedOver(session, group) || carried.has(group.at(-1)?.parent)) carried.add(group[0]?.uuid);
    const replays = copies.filter(([first]) => !carried.has(first?.uuid));
    const [first, ...later] = copies.find(([line]) => carried.has(line?.uuid)) ?? [];
    if (first) yield note(later.at(-1), `a copy of line ${session.numberOf(first)}, carried over a compaction`);
    if (replays.length) yield* replayProblems(session, links, replays);

    const copied = new Set(replays.flat());
    // Of a line that was replayed too, it is not yet known which copy stays.
    for (const [line, earlier] of others.filter(([line]) => !copied.has(line))) {
      const where = `line ${session.numberOf(earlier)}`;
      const isRevision =
        line.parent === earlier.parent &&
        line.type === earlier.type &&
        (lastChild.get(line.uuid) ?? line.number) < line.number;
      if (isRevision) yield note(line, `a later version of ${where}, which is sent in its place`);
      else
        yield error(line, `has the uuid of ${where} and takes its place`, {
          action: 'give it a new uuid',
          apply: (draft) => draft.rename(line),
        });
    }
  },
};
