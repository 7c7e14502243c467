import fs from 'node:fs';
import path from 'node:path';
import type { Conversion } from '../../api.ts';
import { wordsOf } from '../../convert/chat/content.ts';
import type { Project } from '../../convert/chat/project.ts';
import { fileMember } from '../../convert/input/member.ts';
import type { RawChat } from '../../convert/input/raw-chat.ts';
import { archivedWorks, archiveFiles, STALE_LIST } from '../../convert/output/archive.ts';
import { readThrough } from '../../convert/output/payload.ts';
import { type Prepared, prepare } from '../../convert/output/prepare.ts';
import type { Work } from '../../convert/output/works.ts';
import { toBuffer } from '../../session/file/serialize.ts';
import { preview } from '../../session/text/words.ts';
import { markdownOf } from '../../session/transcript/markdown.ts';
import { transcriptOf } from '../../session/transcript/transcript.ts';
import { ifExists } from '../../store/failure.ts';
import { pathInside, writeInside } from '../../store/inside.ts';
import { compose } from './compose.ts';
import type { Destination } from './destination.ts';
import { type Placed, place } from './place.ts';

/** Where this input has only a replay of a file, or nothing, the session may have fetched it before. */
async function withFetchedEarlier(prepared: Prepared, { stored }: Placed): Promise<Prepared> {
  const fetched = new Map(
    stored.flatMap((file) => (file.what === 'file' && file.state === 'original' ? [[file.name, file]] : [])),
  );
  const outputs: Work[] = [];
  for (const work of prepared.outputs) {
    const file = work.what === 'file' && !work.key ? fetched.get(work.name) : undefined;
    const payload = file && fs.existsSync(file.path) && (await readThrough(fileMember(file.path)));
    outputs.push(payload ? { ...work, state: 'original', problem: undefined, payload } : work);
  }
  return { ...prepared, outputs };
}

/** An export, and no change to a session. Returns its folder. */
async function writeArchive(root: string, prepared: Prepared, original: Buffer, { history }: Placed): Promise<string> {
  const { id } = prepared.chat;
  const earlier = ifExists(() => fs.readFileSync(path.join(root, id, 'conversation.json')));
  fs.rmSync(pathInside(root, `${id}/${STALE_LIST}`), { force: true });
  for (const { name, chunks, isDerived } of archiveFiles(prepared, { original, history: history.lines, earlier }))
    await writeInside(root, `${id}/${name}`, chunks, isDerived);
  return path.join(root, id);
}

function* remarksOn({ slot, cwd, stored, remarks, adjustments }: Placed, prepared: Prepared, to: Destination) {
  if (slot.isElsewhere)
    yield `The chat was imported before, in ${cwd}, and has one session. \`cdce move ${slot.sessionId} --cwd FOLDER\` gives it to another folder.`;
  for (const twin of slot.twins) yield `${twin} has the same id, and was left as it is; the client may resume either.`;
  yield* remarks;
  yield* adjustments;
  const files = to.options.archive ? archivedWorks(prepared) : stored;
  const stale = files.filter(({ state }) => state === 'stale').map(({ name }) => name);
  if (stale.length)
    yield `Possibly stale, as a shell command or an edit could not be replayed: ${preview(stale.join(', '), 400)}`;
  if (!slot.isElsewhere && !to.cwdExists) yield `The project folder ${to.cwd} does not exist yet.`;
}

export interface ImportOptions {
  project: Project | undefined;
  /** Return the session's bytes, and write no session. */
  inMemory: boolean;
}

/** Makes a session of one chat. */
export async function importChat(
  raw: RawChat,
  to: Destination,
  { project, inMemory }: ImportOptions,
): Promise<Conversion> {
  const { options } = to;
  const prepared = await prepare(raw.chat, raw.findFile, { ...options, project });
  const { chat, title, branch } = prepared;
  const placed: Placed = inMemory
    ? { ...(await compose(to.slot(chat.id, title, 1, true), prepared, to, { writes: 'bytes' })), outcome: 'created' }
    : await place(prepared, to);
  const { slot, history, session } = placed;
  const archived = options.archive ? await withFetchedEarlier(prepared, placed) : prepared;
  return {
    chat: chat.id,
    title: slot.title,
    sessionId: slot.sessionId,
    cwd: placed.cwd,
    path: slot.path,
    outcome: placed.outcome,
    carried: placed.carried,
    stored: placed.stored,
    leftOut: placed.leftOut,
    project: placed.project,
    branches: branch.others.map(({ id, messages, lastPrompt }) => ({
      id,
      messages,
      lastPrompt: preview(lastPrompt ? wordsOf(lastPrompt) : ''),
    })),
    tokens: placed.tokens,
    transcript: placed.isTrimmed ? slot.transcript : undefined,
    archive:
      options.archive && !options.dryRun ? await writeArchive(options.archive, archived, raw.bytes, placed) : undefined,
    remarks: [...remarksOn(placed, archived, to)],
    ...(inMemory && {
      output: toBuffer(session),
      ...(placed.isTrimmed && {
        transcriptText: [...markdownOf(transcriptOf(slot.title, history.lines), { tools: true })].join(''),
      }),
    }),
  };
}
