import { scanLines } from '../session/file/scan.ts';
import type { Range } from '../session/file/source.ts';
import { mapStrings } from '../session/json.ts';
import { isThinking } from '../session/record/api-blocks.ts';
import { deriveUuid } from '../session/record/ids.ts';
import { Line } from '../session/record/line.ts';
import { contentOf } from '../session/record/record.ts';
import { eachReference, setKept } from '../session/record/references.ts';
import { Refusal } from '../session/refusal.ts';
import { Session } from '../session/resume/session.ts';
import { isWithAnotherVendor } from '../session/resume/vendor.ts';
import { applyDraft } from './apply.ts';
import { Draft } from './draft.ts';
import { revise } from './revise.ts';
import { StandIns } from './stand-ins.ts';
import { type Edit, removingThinking } from './step.ts';

type Id = string | undefined;

/** One way to join the later lines to the old ones. */
interface Joint {
  /** For each former line that a later compaction keeps, the line to keep in its place. */
  kept: ReadonlyMap<Id, Id>;
  /** Written between the old lines and the later ones. */
  carried?: Line[];
  /** What the next turn hangs from, in place of its parent's stand-in. */
  from?: Id;
  /** Which of the later lines' links lead to `from`, where it is not just those to the changed session's end. */
  goesOn?(id: string, namer: Line): boolean;
}

/** The lines that were appended to a changed session. */
interface Sequel {
  lines: Line[];
  own: ReadonlySet<Id>;
  /** The changed session with these lines. */
  wentOn: Session;
}

const isSaid = (line: Line) => line.isCounted || line.subtype === 'queued_command';
const saidIn = (lines: readonly Line[]) => lines.filter(isSaid).map((line) => line.uuid);

/** For each client, what it sends of the old session, up to where the user has since rewound. */
function historiesOf(standIns: StandIns, { wentOn }: Sequel): (readonly Line[])[] {
  return standIns.old.resumes.map(({ lines }, client) => {
    const [was = [], now] = [standIns.changed, wentOn].map((one) => saidIn(one.resumes[client]?.lines ?? []));
    const still = new Set(now);
    if (was.length && !was.some((id) => still.has(id))) return [];
    const rewound = new Set(was.filter((id) => !still.has(id)).map((id) => standIns.source(id)));
    const cut = lines.findIndex((line) => rewound.has(line.uuid));
    return cut < 0 ? lines : lines.slice(0, cut);
  });
}

/** The ways to try, best first. */
function* jointsOf(standIns: StandIns, { own, wentOn }: Sequel, histories: (readonly Line[])[]): Generator<Joint> {
  const { boundary, kept: tail = [] } = wentOn.compaction ?? {};
  const former = own.has(boundary?.line.uuid) ? tail.map(({ line }) => line).filter(({ uuid }) => !own.has(uuid)) : [];
  const kept = new Map(former.map(({ uuid }) => [uuid, standIns.original(uuid)]));
  yield { kept };
  const { leaf, oldClientLeaf } = standIns.old;
  const ends = [...histories.map((lines) => lines.at(-1)), leaf?.line, oldClientLeaf?.line];
  for (const from of new Set(ends.flatMap((line) => line?.uuid ?? []))) yield { kept, from };
  if (!former.length) return;
  // The change wrote or shortened some of the kept tail, so no stretch of the old lines can stand for it.
  const copies = new Map<Id, Id>(former.map(({ uuid }) => [uuid, deriveUuid('kept', boundary?.line.uuid, uuid)]));
  let from = leaf?.line.uuid;
  const carried = former.map((line) => {
    const record = { ...line.read(), parentUuid: copies.get(line.parent ?? '') ?? from, uuid: copies.get(line.uuid) };
    eachReference(record, (id, holder, key) => Reflect.set(holder, key, copies.get(id) ?? standIns.link(id) ?? id));
    from = record.uuid;
    return Line.of(record, line.number);
  });
  yield { kept: copies, carried, from };
}

/** The old lines, then the later ones, naming only lines that are there. */
function relinked(standIns: StandIns, sequel: Sequel, joint: Joint, reword?: (text: string) => string): Session {
  const { own, wentOn } = sequel;
  const later = [...(joint.carried ?? []), ...sequel.lines];
  const draft = new Draft(new Session([...standIns.old.lines, ...later]));
  const hook = wentOn.path.find(({ line }) => own.has(line.uuid))?.line.parent;
  const { goesOn = (id) => standIns.ends.has(id) || id === hook } = joint;
  for (const line of later) {
    const moved = (id: string) =>
      own.has(id) ? id : (goesOn(id, line) && joint.from) || joint.kept.get(id) || standIns.link(id) || id;
    if (reword && line.type && !line.blocks.some(isThinking)) {
      const record = mapStrings(line.read(), reword);
      if (JSON.stringify(record) !== JSON.stringify(line.peek())) draft.set(line, record);
    }
    if (line.parent && moved(line.parent) !== line.parent) draft.set(line, { parentUuid: moved(line.parent) });
    if (line.references.every((id) => moved(id) === id)) continue;
    const compaction = wentOn.compaction?.boundary.line === line ? wentOn.compaction : undefined;
    draft.update(line, (record) => {
      eachReference(record, (id, holder, key) => Reflect.set(holder, key, moved(id)));
      const kept = compaction?.kept.flatMap(
        ({ line: { uuid } }) => (own.has(uuid) ? uuid : joint.kept.get(uuid)) ?? [],
      );
      if (kept && compaction?.anchor?.line.uuid) setKept(record, compaction.anchor.line.uuid, kept);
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

function partsOf(old: Range, changed: Range, appended: Range): { standIns: StandIns; sequel: Sequel } {
  const [former, lines] = [scanLines(changed), scanLines(appended)];
  const own = new Set(lines.flatMap((line) => line.uuid ?? []));
  return {
    standIns: new StandIns(new Session(scanLines(old)), new Session(former)),
    sequel: { lines, own, wentOn: new Session([...former, ...lines]) },
  };
}

async function joinedAt(joint: Joint, standIns: StandIns, sequel: Sequel, reword?: (text: string) => string) {
  const staleThinking = staleThinkingEdit(sequel.wentOn, new Set(sequel.lines));
  return (await revise(relinked(standIns, sequel, joint, reword), [], [staleThinking])).session;
}

function holdsInOrder(sent: readonly Id[], wanted: readonly Id[]): boolean {
  let found = 0;
  for (const id of sent) if (found < wanted.length && id === wanted[found]) found++;
  return found === wanted.length;
}

/** Whether each client sends its history and then the later lines; or after a later compaction, what it sends now. */
function sendsAll(session: Session, { own, wentOn }: Sequel, { kept }: Joint, histories: (readonly Line[])[]): boolean {
  const root = wentOn.path[0]?.line;
  const isCompacted = root?.isBoundary && own.has(root.uuid);
  return wentOn.resumes.every(({ lines }, client) => {
    const said = saidIn(lines);
    const wanted = isCompacted
      ? said.map((id) => (kept.has(id) ? kept.get(id) : id))
      : [...saidIn(histories[client] ?? []).filter((id) => !own.has(id)), ...said.filter((id) => own.has(id))];
    return holdsInOrder(saidIn(session.resumes[client]?.lines ?? []), wanted);
  });
}

/** 2.1.114 finds a kept tail by its links, so other lines can stand in for it only where those lead through just them. */
function isTailLinked({ compaction }: Session, { wentOn }: Sequel, { kept, carried }: Joint): boolean {
  if (carried || !kept.size) return true;
  if (compaction?.faults.some((fault) => !wentOn.compaction?.faults.includes(fault))) return false;
  const tail = compaction?.kept.map(({ line }) => line) ?? [];
  const isSame = [...kept].every(([id, other]) => id === other);
  return isSame || tail.slice(1).every((line, at) => line.parent === tail[at]?.uuid);
}

/**
 * The `old` session, byte for byte, followed by what was appended to its `changed` form. Each client sends what it
 * sent of either, in order, or this refuses. `reword` is applied to the later texts.
 */
export async function graft(
  old: Range,
  changed: Range,
  appended: Range,
  reword?: (text: string) => string,
): Promise<Session> {
  const { standIns, sequel } = partsOf(old, changed, appended);
  const histories = historiesOf(standIns, sequel);
  for (const joint of jointsOf(standIns, sequel, histories)) {
    const session = await joinedAt(joint, standIns, sequel, reword);
    if (sendsAll(session, sequel, joint, histories) && isTailLinked(session, sequel, joint)) return session;
  }
  throw new Refusal(
    'the session has gone on since, and those turns cannot follow its earlier version without a resume losing messages',
  );
}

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
export async function carryOver(repaired: Range, damaged: Range, appended: Range, isUnsure = false): Promise<Session> {
  const { standIns, sequel } = partsOf(repaired, damaged, appended);
  const rewound = isUnsure ? new Set() : rewindPoints(standIns.changed);
  const [plain = { kept: new Map() }] = jointsOf(standIns, sequel, []);
  const goesOn = (id: string, namer: Line) => (namer.parent === id || namer.type === 'last-prompt') && !rewound.has(id);
  const session = await joinedAt({ ...plain, from: standIns.old.leaf?.line.uuid, goesOn }, standIns, sequel);
  const [later, sent] = [new Set(sequel.lines), new Set(session.sent.map((line) => line.original))];
  if (sequel.wentOn.sent.some((line) => later.has(line) && line.isCounted && !sent.has(line)))
    throw new Refusal('what was said after the change would no longer be sent, so the session was left as it is');
  return session;
}
