import fs from 'node:fs';
import type { Outcome } from '../../api.ts';
import { EarlierImport } from '../../convert/output/earlier-import.ts';
import type { Prepared } from '../../convert/output/prepare.ts';
import { serialize } from '../../session/file/serialize.ts';
import { readRange } from '../../session/file/source.ts';
import { textOf } from '../../session/record/record.ts';
import { Refusal } from '../../session/refusal.ts';
import { Session } from '../../session/resume/session.ts';
import { count } from '../../session/text/words.ts';
import { gathered } from '../../store/atomic.ts';
import { ifExists } from '../../store/failure.ts';
import { type NamedFile, pathInside } from '../../store/inside.ts';
import { companionDir } from '../../store/layout.ts';
import { type OpenFile, retrying, withFile } from '../../store/open-file.ts';
import { deliver } from '../deliver.ts';
import { type Composed, compose, type Passed } from './compose.ts';
import type { Destination } from './destination.ts';
import { parcelOf, trimFilesOf, write } from './parcel.ts';

export interface Placed extends Composed {
  outcome: Outcome;
}

function startsWith(file: OpenFile, chunks: Iterable<Buffer>): boolean {
  let start = 0;
  for (const chunk of chunks) {
    const end = start + chunk.length;
    if (end > file.size || !chunk.equals(readRange({ source: file, start, end }))) return false;
    start = end;
  }
  return true;
}

/** Brings the files of a session that needs no change in line with it. Returns what there is to say of that. */
async function renewSideFiles(placed: Composed, to: Destination): Promise<string[]> {
  const stale: NamedFile[] = [];
  for (const { name, chunks } of trimFilesOf(placed)) {
    const [place, bytes] = [pathInside(companionDir(placed.slot.path), name), await gathered(chunks)];
    if (!ifExists(() => fs.readFileSync(place))?.equals(bytes)) stale.push({ name, chunks: [bytes] });
  }
  await to.loneFiles.release();
  await deliver('convert', { configDir: to.configDir, dryRun: to.options.dryRun }, (delivery) =>
    delivery.sideFiles(placed.slot.path, [...(placed.side?.files() ?? []), ...stale]),
  );
  return [
    ...(stale.length ? ['The transcript did not match the session, and was renewed.'] : []),
    ...(placed.side?.hasWrites ? ["Files that were gone from the session's folder were written again."] : []),
  ];
}

/** The earlier import was shortened, and this one need not be. What `trim` did stands, unless a budget is given. */
function hasMoreRoom({ isTrimmed, slot }: Composed, { session }: EarlierImport, to: Destination): boolean {
  const digest = isTrimmed ? undefined : session.lines.find((line) => line.isSummary);
  return Boolean(digest && (to.options.maxTokens || textOf(digest.peek()).includes(slot.transcript)));
}

/** The options that shape a session, and so do nothing to one that stands. */
const SHAPING = {
  project: '--project',
  branch: '--branch',
  filesDir: '--files-dir',
  keepTools: '--keep-tools',
  flattenThinking: '--flatten-thinking',
  maxTokens: '--max-tokens',
  slug: '--slug',
} as const;

function* remarksOnStanding({ wentOn }: EarlierImport, { options }: Destination) {
  yield `The session ${wentOn ? 'has gone on in the terminal' : 'has newer messages than this input'}, and was left as it is.`;
  const unused = Object.entries(SHAPING).flatMap(([key, flag]) => (options[key as keyof typeof SHAPING] ? flag : []));
  if (unused.length)
    yield `So ${unused.join(' and ')} had no effect. Add ${options.out ? 'another --out' : '--session-id with a new uuid'} for a second session${wentOn ? '' : ', or convert the newest copy of the chat'}.`;
}

/** Undefined where the session in this slot has something that the chat lacks, and the chat something new. */
async function update(
  { slot, earlier }: Passed,
  file: OpenFile,
  prepared: Prepared,
  to: Destination,
): Promise<Placed | undefined> {
  const { chat } = prepared;
  const inChat = new Set(chat.messages.map(({ uuid }) => uuid));
  const stands = earlier.wentOn || [...earlier.messages.keys()].some((uuid) => !inChat.has(uuid));
  const placed = await compose(slot, prepared, to, { earlier, ...(stands && { writes: 'nothing' }) });
  const { messages } = placed;
  const added = messages.filter((uuid) => !earlier.messages.has(uuid)).length;
  if (stands)
    return added ? undefined : { ...placed, outcome: 'unchanged', remarks: [...remarksOnStanding(earlier, to)] };
  const isSame = startsWith(file, serialize(placed.session)) && earlier.messages.size === messages.length;
  if (isSame && !hasMoreRoom(placed, earlier, to))
    return { ...placed, outcome: 'unchanged', remarks: [...(await renewSideFiles(placed, to)), ...placed.remarks] };

  await write(
    parcelOf({ ...placed, session: new Session([...placed.session.lines, ...earlier.clientNotes]) }),
    to,
    file,
  );
  const isExtension = added > 0 && earlier.messages.size + added === messages.length;
  const remark = isExtension
    ? `Added ${count(added, 'new message')}.`
    : 'The earlier import, which had not gone on, was replaced; `cdce undo` brings it back.';
  return { ...placed, outcome: isExtension ? 'extended' : 'replaced', remarks: [remark, ...placed.remarks] };
}

async function tryPlacing(prepared: Prepared, to: Destination, nth = 1, forks?: Passed): Promise<Placed> {
  const slot = to.slot(prepared.chat.id, prepared.title, nth);
  if (!fs.statSync(slot.path, { throwIfNoEntry: false })?.size) {
    const placed = await compose(slot, prepared, to, { forks });
    await write(parcelOf(placed), to);
    if (!forks) return { ...placed, outcome: 'created' };
    const remark = `Session ${forks.slot.sessionId} holds messages that this chat does not, so it was left as it is, and the chat became a second session.`;
    return { ...placed, outcome: 'forked', remarks: [remark, ...placed.remarks] };
  }
  return withFile(slot.path, async (file) => {
    const earlier = EarlierImport.read(file, prepared.chat);
    if (!earlier)
      throw new Refusal(
        `${slot.path} exists and is not cdce's import of this chat, so it was left alone; choose another ${to.options.out ? '--out' : '--session-id'}`,
      );
    const placed = await update({ slot, earlier }, file, prepared, to);
    if (!placed && to.options.out)
      throw new Refusal(`${slot.path} has gone on since it was imported, so it was left alone; choose another --out`);
    return placed ?? tryPlacing(prepared, to, nth + 1, { slot, earlier });
  });
}

/** Writes the chat to the first slot that is free, or that holds an import of it which can safely be brought up to date. */
export const place = (prepared: Prepared, to: Destination) => retrying(() => tryPlacing(prepared, to), 2);
