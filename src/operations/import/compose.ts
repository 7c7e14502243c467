import fs from 'node:fs';
import type { Carried, Conversion, LeftOut, StoredFile } from '../../api.ts';
import type { SaveMedia } from '../../checks/check.ts';
import { carriedBy, type Reasons } from '../../convert/output/account.ts';
import { type Briefing, filesBriefing, type Kept, projectBriefing } from '../../convert/output/briefings.ts';
import { type Built, fitToLimits } from '../../convert/output/build.ts';
import type { EarlierImport } from '../../convert/output/earlier-import.ts';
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
import { SideFolder } from './side-folder.ts';

const DEFAULT_VERSION = '2.1.114';
const NO_FOLDER = 'a session that is not written to a file has no folder to keep it in';
const LEFT_AS_IT_IS = 'the session does not send it, and was left as it is; another --session-id makes a new one';

export interface ComposeOptions {
  earlier?: EarlierImport;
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
  earlier: EarlierImport | undefined,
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

function briefingsFor(
  prepared: Prepared,
  side: SideFolder | undefined,
  { earlier, writes }: ComposeOptions,
  tally: Tally,
) {
  const { project, lostProject, documents, outputs } = prepared;
  const [oldProject, oldFiles] = [earlier?.briefing('project'), earlier?.briefing('files')];
  const pathOf = side?.pathOf ?? String;
  function keep(root: string, works: readonly Work[], files: Kept[] = [], outlives: (file: Kept) => boolean): Kept[] {
    const knows = (message: string) => earlier?.messages.has(message) ?? false;
    const ids = new Set(files.map(({ id }) => id));
    const { kept, lost } = side?.keep(root, works, { files, knows, outlives }) ?? {
      kept: files,
      lost: works.filter(({ id }) => !ids.has(id)),
    };
    for (const { what, name, problem } of lost)
      tally.leave(what, problem ?? (writes === 'bytes' ? NO_FOLDER : LEFT_AS_IT_IS), name);
    return kept;
  }
  const isOnlyCopy = ({ state }: Kept) => state === 'original' || state === 'earlier';
  const files = keep('outputs', outputs, oldFiles?.files, isOnlyCopy);
  const projectFiles = project && keep('project', documents, oldProject?.files, () => project.isPartial);
  const current =
    project && projectFiles && writes !== 'nothing' ? projectBriefing(project, projectFiles, pathOf) : oldProject;
  if (!current && project) tally.leave('project', LEFT_AS_IT_IS, project.name);
  if (!current && lostProject) tally.leave('project', lostProject.reason, lostProject.name);
  return [current, files.length ? filesBriefing(files, pathOf) : undefined].filter((each): each is Briefing =>
    Boolean(each),
  );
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
  const { messages, inherited } = placeUploads(prepared, side, earlier, tally);
  const briefings = briefingsFor(prepared, side, options, tally);
  const cwd = (slot.isElsewhere && earlier?.stamp.cwd) || to.cwd;
  const records = recordsOf(chat, title, messages, briefings, {
    cwd,
    sessionId,
    version: to.options.version ?? earlier?.stamp.version ?? DEFAULT_VERSION,
    gitBranch: to.options.gitBranch ?? earlier?.stamp.gitBranch ?? to.gitBranch,
    slug: to.options.slug || earlier?.stamp.slug || deriveSlug(title, sessionId),
  });
  const shelf = new Shelf(slot.transcript, { isTranscriptOnly: writes === 'bytes' });
  const trimming = { budget: to.budget, shelf, made: artifacts.map(({ name }) => name) };
  const built = await fitToLimits(records, trimming, side && mediaKeeper(messages, side));
  if (earlier && writes === 'nothing')
    Object.assign(built, { session: earlier.session, adjustments: [], isTrimmed: fs.existsSync(slot.transcript) });
  const carried = carriedBy(built.session, { rendered: messages, artifacts }, reasonsFor(writes), tally);
  const kept = briefings.flatMap(({ files }) => files);
  return {
    ...built,
    slot,
    cwd,
    shelf,
    side,
    messages: messages.map(({ message }) => message.uuid),
    carried,
    stored: [
      ...kept.map(({ what, name, file, size, state }) => ({
        what,
        name,
        path: folder.pathOf(file),
        bytes: size,
        state,
      })),
      ...folder.uploads,
    ],
    leftOut: tally.leftOut,
    tokens: { chat: tokensOf(built.history), sent: tokensOf(built.session) },
    project: briefings[0]?.project,
    remarks:
      inherited && side ? [`Kept ${count(inherited, 'file')} from the earlier import that this input lacks.`] : [],
  };
}
