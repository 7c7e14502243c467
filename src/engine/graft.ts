import { scanLines } from '../session/file/scan.ts';
import type { Range } from '../session/file/source.ts';
import { asString, mapStrings } from '../session/json.ts';
import { isThinking } from '../session/record/api-blocks.ts';
import type { Line } from '../session/record/line.ts';
import { contentOf } from '../session/record/record.ts';
import { eachReference, setKept } from '../session/record/references.ts';
import { Refusal } from '../session/refusal.ts';
import { Session } from '../session/resume/session.ts';
import { pathTo } from '../session/resume/tree.ts';
import { isWithAnotherVendor } from '../session/resume/vendor.ts';
import { applyDraft } from './apply.ts';
import { Draft } from './draft.ts';
import { revise } from './revise.ts';
import { type Edit, removingThinking } from './step.ts';

/** The line that stands for one that a later line names. */
type StandIn = (id: string, namer: Line) => string | undefined;

/** For each line of the `changed` session, the line that stands for it in the `old` one. */
function standIns(old: Session, changed: Session): StandIn {
  const survivor = (start: string) => {
    const passed = new Set<string>();
    let id: string | undefined = start;
    while (id && !old.byUuid.has(id) && !passed.has(id)) {
      passed.add(id);
      const gone: Line | undefined = changed.byUuid.get(id)?.line;
      id = gone?.parent ?? asString(gone?.peek().logicalParentUuid);
    }
    return id && old.byUuid.has(id) ? id : undefined;
  };
  const ends = changed.path
    .slice(changed.path.findLastIndex(({ line }) => line.isMessage))
    .map(({ line }) => line.uuid);
  const reached = new Set(pathTo(old.byUuid.get(survivor(ends.at(-1) ?? '') ?? '')));
  // Where the change left a branch, going back means going on from that branch. A stray result is no branch.
  const hasLeftBranch = old.path.some(
    (node) =>
      !reached.has(node) &&
      (node.line.isPrompt || node.line.isReply) &&
      // A trim takes an earlier trim's copies out of the file.
      (changed.byUuid.has(node.line.uuid ?? '') || node.line.copyOf) &&
      !changed.nodeOf(node.line)?.isSent,
  );
  const leaf = old.leaf?.line.uuid;
  return (id) =>
    ends.includes(id) && hasLeftBranch ? leaf : (survivor(id) ?? (changed.byUuid.has(id) ? leaf : undefined));
}

/** The old lines, then the later ones, naming only lines that are there. */
function relinked(
  old: Session,
  standIn: StandIn,
  wentOn: Session,
  later: Line[],
  reword?: (text: string) => string,
): Session {
  const draft = new Draft(new Session([...old.lines, ...later]));
  const own = new Set(later.map((line) => line.uuid));
  const isThere = (id: string) => own.has(id) || old.byUuid.has(id);
  for (const line of later) {
    const moved = (id: string) => (own.has(id) ? id : (standIn(id, line) ?? id));
    if (reword && line.type && !line.blocks.some(isThinking)) {
      const record = mapStrings(line.read(), reword);
      if (JSON.stringify(record) !== JSON.stringify(line.peek())) draft.set(line, record);
    }
    if (line.parent && moved(line.parent) !== line.parent) draft.set(line, { parentUuid: moved(line.parent) });
    if (line.references.every((id) => moved(id) === id)) continue;
    const compaction = wentOn.compaction?.boundary.line === line ? wentOn.compaction : undefined;
    draft.update(line, (record) => {
      const kept = compaction?.kept.map((node) => node.line.uuid ?? '').filter(isThere);
      if (kept && compaction?.anchor?.line.uuid) setKept(record, compaction.anchor.line.uuid, kept);
      eachReference(record, (id, holder, key) => Reflect.set(holder, key, moved(id)));
    });
  }
  const session = applyDraft(draft).session;
  // A pointer among the old lines, which the change had corrected, would hide the later ones.
  const leaf = wentOn.leaf?.line;
  if (!leaf || !own.has(leaf.uuid) || session.leaf?.line.uuid === leaf.uuid) return session;
  const pointing = new Draft(session);
  pointing.pointAt(leaf.uuid, leaf);
  return applyDraft(pointing).session;
}

const heard = (session: Session) => session.sent.filter((line) => line.isSpoken || line.type === 'attachment');
const contentText = (line: Line) => JSON.stringify(contentOf(line.peek()));

/** Removes the later thinking that was signed over something other than what now comes before it. */
const staleThinkingEdit = (wentOn: Session, later: ReadonlySet<Line>): Edit => ({
  id: 'signed-thinking',
  *plan(session) {
    const isSigned = (line: Line) => later.has(line.original) && line.blocks.some(isThinking);
    if (!session.sent.some(isSigned) || isWithAnotherVendor(session)) return;
    const [was, now] = [heard(wentOn), heard(session)];
    const first = now.findIndex((line, at) => !was[at] || contentText(was[at]) !== contentText(line));
    const lines = first < 0 ? [] : now.slice(first).filter(isSigned);
    if (!lines.length) return;
    const message = 'thinking was signed for the conversation as the change had left it';
    const { action, apply } = removingThinking(lines.flatMap((line) => line.blocks.filter(isThinking)));
    yield { line: lines[0], message, action, apply: (draft) => [draft.release(lines, message), apply(draft)] };
  },
});

async function grafted(
  [old, changed, appended]: [Range, Range, Range],
  standInsOf: typeof standIns,
  reword?: (text: string) => string,
): Promise<Session> {
  const [base, former, later] = [new Session(scanLines(old)), scanLines(changed), scanLines(appended)];
  const wentOn = new Session([...former, ...later]);
  const joined = relinked(base, standInsOf(base, new Session(former)), wentOn, later, reword);
  const isLater = new Set(later);
  const { session } = await revise(joined, [], [staleThinkingEdit(wentOn, isLater)]);
  const sent = new Set(session.sent.map((line) => line.original));
  if (wentOn.sent.some((line) => isLater.has(line) && line.isCounted && !sent.has(line)))
    throw new Refusal('what was said after the change would no longer be sent, so the session was left as it is');
  return session;
}

/**
 * The `old` session, byte for byte, followed by what was appended to its `changed` form. What a resume sent of those
 * lines it still sends, after the old history. `reword` is applied to their texts.
 */
export const graft = (old: Range, changed: Range, appended: Range, reword?: (text: string) => string) =>
  grafted([old, changed, appended], standIns, reword);

/** The lines that a client which has loaded the session can go on from only after a rewind. */
function rewindPoints({ resumes }: Session): Set<string | undefined> {
  const views = resumes.map(({ lines }) => ({
    lines,
    turn: Math.max(
      0,
      lines.findLastIndex(({ isTyped }) => isTyped),
    ),
  }));
  const points = new Set(views.flatMap(({ lines, turn }) => lines.slice(0, turn).map(({ uuid }) => uuid)));
  for (const { lines, turn } of views) for (const { uuid } of lines.slice(turn)) points.delete(uuid);
  return points;
}

/**
 * The `repaired` session, followed by what a client appended after it had loaded the `damaged` one. That goes on from
 * the repaired end, unless the user rewound. With `isUnsure` the client may have loaded anything, so nothing is a rewind.
 */
export const carryOver = (repaired: Range, damaged: Range, appended: Range, isUnsure = false) =>
  grafted([repaired, damaged, appended], (whole, loaded) => {
    const [survivor, rewound] = [standIns(whole, loaded), isUnsure ? new Set() : rewindPoints(loaded)];
    return (id, namer) =>
      (namer.parent === id || namer.type === 'last-prompt') && !rewound.has(id)
        ? whole.leaf?.line.uuid
        : survivor(id, namer);
  });
