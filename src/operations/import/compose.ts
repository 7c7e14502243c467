import fs from 'node:fs';
import type { Carried, Conversion, LeftOut, StoredFile } from '../../api.ts';
import type { SaveMedia } from '../../checks/check.ts';
import { fileId, standingsOf } from '../../convert/chat/artifacts.ts';
import { carriedBy, type Reasons } from '../../convert/output/account.ts';
import { filesBriefing, type Kept, projectBriefing } from '../../convert/output/briefings.ts';
import { type Built, fitToLimits } from '../../convert/output/build.ts';
import type { EarlierImport, Holdings } from '../../convert/output/earlier-import.ts';
import { type FilePiece, filePiecesOf, KEPT_AS_FILE, withEarlierFiles } from '../../convert/output/file-pieces.ts';
import { payloadOf } from '../../convert/output/payload.ts';
import type { Prepared } from '../../convert/output/prepare.ts';
import { type Rendered, recordsOf, withFiles } from '../../convert/output/records.ts';
import { Tally } from '../../convert/output/tally.ts';
import type { Work } from '../../convert/output/works.ts';
import { Shelf } from '../../edits/trim/shelf.ts';
import { tokensOf } from '../../session/context/size.ts';
import { asObject } from '../../session/json.ts';
import { deriveSlug } from '../../session/record/ids.ts';
import { extensionOf } from '../../session/record/media.ts';
import { Refusal } from '../../session/refusal.ts';
import { count } from '../../session/text/words.ts';
import { companionDir } from '../../store/layout.ts';
import type { Destination, Slot } from './destination.ts';
import { type EarlierFiles, isReplay, SideFolder } from './side-folder.ts';

const DEFAULT_VERSION = '2.1.114';
const NO_FOLDER = 'a session that is not written to a file has no folder to keep it in';
const LEFT_AS_IT_IS = 'the session does not send it, and was left as it is; another --session-id makes a new one';

/** A session of the chat that has gone its own way. */
export interface Passed {
  slot: Slot;
  earlier: EarlierImport;
}

export interface ComposeOptions {
  earlier?: EarlierImport;
  /** For a second session, the first. It lends its project and files. */
  forks?: Passed | undefined;
  /** No file will be written: the session is returned as bytes, or the earlier import stands. */
  writes?: 'bytes' | 'nothing';
}

/** A session, the files beside it, and the account of both. */
export interface Composed extends Built {
  slot: Slot;
  cwd: string;
  shelf: Shelf;
  side: SideFolder | undefined;
  /** The uuids of the chat's messages that it holds. */
  messages: string[];
  carried: Carried;
  stored: StoredFile[];
  leftOut: LeftOut[];
  tokens: Conversion['tokens'];
  project: string | undefined;
  remarks: string[];
}

/** Puts each message's files in place. Returns the messages, and how many files came from the earlier import. */
function placeUploads(
  { rendered }: Prepared,
  side: SideFolder | undefined,
  earlier: Holdings | undefined,
  tally: Tally,
) {
  const messages: Rendered[] = [];
  let inherited = 0;
  for (const each of rendered) {
    const { message, uploads, parts } = each;
    let files: FilePiece[] = filePiecesOf(message, uploads, (name, payload) => side?.keepUpload(name, payload));
    if (earlier) files = withEarlierFiles(files, earlier.fileBlocksOf(message.uuid), parts[0]?.pieces ?? []);
    for (const { absence, name, isInherited } of files) {
      if (absence) tally.leave(absence.what, absence.reason, name);
      if (isInherited) inherited++;
    }
    const whole = withFiles(each, files);
    if (whole.parts.length) messages.push(whole);
  }
  if (!messages.length) throw new Refusal('the chosen branch has no messages');
  return { messages, inherited };
}

/** The project's briefing, and the files for the other. */
function keepWorks(
  prepared: Prepared,
  side: SideFolder | undefined,
  { earlier, writes }: { earlier: Holdings | undefined; writes: ComposeOptions['writes'] },
  tally: Tally,
) {
  const { project, lostProject, documents, branch } = prepared;
  const [oldProject, oldFiles = []] = [earlier?.briefing('project'), earlier?.briefing('files')?.files];
  function keep(root: string, works: readonly Work[], before: EarlierFiles): Kept[] {
    const ids = new Set(before.files.map(({ id }) => id));
    const { kept, lost } = side?.keep(root, works, before) ?? {
      kept: [...before.files],
      lost: works.filter(({ id }) => !ids.has(id)),
    };
    for (const { what, name, problem } of lost)
      tally.leave(what, problem ?? (writes === 'bytes' ? NO_FOLDER : LEFT_AS_IT_IS), name);
    return kept;
  }
  const files = oldFiles.filter(({ what }) => what !== 'upload');
  const fetched = files.filter((file) => file.id === fileId(file.name) && !isReplay(file));
  const seen = earlier ? branch.messages.findLastIndex(({ uuid }) => earlier.messages.has(uuid)) + 1 : 0;
  const standings = standingsOf(branch.messages, seen, fetched);
  const outputs = keep('outputs', prepared.outputs, { files, standings, outlives: (file) => !isReplay(file) });
  const projectFiles = keep('project', documents, {
    files: oldProject?.files ?? [],
    outlives: () => project?.isPartial ?? true,
  });
  const current =
    project && writes !== 'nothing' ? projectBriefing(project, projectFiles, side?.pathOf ?? String) : oldProject;
  if (project && current?.project !== project.name) tally.leave('project', LEFT_AS_IT_IS, project.name);
  if (!current && lostProject) tally.leave('project', lostProject.reason, lostProject.name);
  return { project: current, outputs };
}

/** What the first session holds, for the second. Replays are made anew, since work may have gone on in them. */
function borrowed({ slot, earlier }: Passed, side: SideFolder): Holdings {
  const folder = companionDir(slot.path);
  const files = (['project', 'files'] as const).flatMap((kind) => earlier.briefing(kind)?.files ?? []);
  side.borrow(
    folder,
    files.filter((file) => !isReplay(file)),
  );
  return earlier.lentTo(folder, side.folder);
}

/** Keeps an image or a PDF that the API would refuse, under the name that it was uploaded with. */
function mediaKeeper(messages: readonly Rendered[], side: SideFolder): SaveMedia {
  return (bytes, type) => {
    const data = bytes.toString('base64');
    const pieces = messages.flatMap(({ parts }) => parts.flatMap((part) => part.pieces));
    const name = pieces.find(({ block }) => asObject(block.source)?.data === data)?.name;
    return side.keepUpload(name ?? `unnamed.${extensionOf(type)}`, payloadOf(bytes));
  };
}

function reasonsFor(writes: ComposeOptions['writes']): Reasons {
  if (writes === 'nothing') return { shortened: LEFT_AS_IT_IS, refused: LEFT_AS_IT_IS };
  const refused = 'the API would refuse it';
  return {
    shortened: 'over the budget, so shortened or not sent; the transcript has it in full',
    refused: writes ? refused : `${refused}; ${KEPT_AS_FILE}`,
  };
}

/** The session for a slot. An earlier import lends its stamp, so that unchanged messages give unchanged lines. */
export async function compose(
  slot: Slot,
  prepared: Prepared,
  to: Destination,
  options: ComposeOptions = {},
): Promise<Composed> {
  const [{ sessionId, title }, { earlier, writes }, { chat, artifacts }] = [slot, options, prepared];
  const tally = new Tally(prepared.tally);
  const folder = new SideFolder(companionDir(slot.path));
  const side = writes ? undefined : folder;
  const held = options.forks ? borrowed(options.forks, folder) : earlier;
  folder.inheritUploads(held?.briefing('files')?.files.filter(({ what }) => what === 'upload') ?? []);
  const { messages, inherited } = placeUploads(prepared, side, held, tally);
  const { project, outputs } = keepWorks(prepared, side, { earlier: held, writes }, tally);
  const cwd = (slot.isElsewhere && earlier?.stamp.cwd) || to.cwd;
  const stamp = {
    cwd,
    sessionId,
    version: to.options.version ?? earlier?.stamp.version ?? DEFAULT_VERSION,
    gitBranch: to.options.gitBranch ?? earlier?.stamp.gitBranch ?? to.gitBranch,
    slug: to.options.slug || earlier?.stamp.slug || deriveSlug(title, sessionId),
  };
  const shelf = new Shelf(slot.transcript, { isTranscriptOnly: writes === 'bytes' });
  const trimming = { budget: to.budget, shelf, made: artifacts.map(({ name }) => name) };
  function build(uploads: Kept[]) {
    const files = filesBriefing(outputs, uploads, folder.pathOf);
    const briefings = [...(project ? [project] : []), ...(files.text ? [files] : [])];
    return fitToLimits(
      recordsOf(chat, title, messages, briefings, stamp),
      trimming,
      side && mediaKeeper(messages, side),
    );
  }
  const listed = folder.uploads;
  let built = await build(listed);
  // Only the checks tell which images and PDFs the API would refuse, and the list of files has to name those too.
  if (folder.uploads.length > listed.length) built = await build(folder.uploads);
  if (earlier && writes === 'nothing')
    Object.assign(built, { session: earlier.session, adjustments: [], isTrimmed: fs.existsSync(slot.transcript) });
  const carried = carriedBy(built.session, { rendered: messages, artifacts }, reasonsFor(writes), tally);
  const kept = [...(project?.files ?? []), ...outputs, ...folder.uploads];
  return {
    ...built,
    slot,
    cwd,
    shelf,
    side,
    messages: messages.map(({ message }) => message.uuid),
    carried,
    stored: kept.map(({ what, name, file, size, state }) => ({
      what,
      name,
      path: folder.pathOf(file),
      bytes: size,
      state,
    })),
    leftOut: tally.leftOut,
    tokens: { chat: tokensOf(built.history), sent: tokensOf(built.session) },
    project: project?.project,
    remarks:
      inherited && side ? [`Kept ${count(inherited, 'file')} from the earlier import that this input lacks.`] : [],
  };
}
