import fs from 'node:fs';
import path from 'node:path';
import type { Conversion } from '../../api.ts';
import { wordsOf } from '../../convert/chat/content.ts';
import type { RawChat } from '../../convert/input/raw-chat.ts';
import { type Archived, archiveFiles } from '../../convert/output/archive.ts';
import { prepare } from '../../convert/output/build.ts';
import { tokensOf } from '../../session/context/size.ts';
import { toBuffer } from '../../session/file/serialize.ts';
import { preview } from '../../session/text/words.ts';
import { markdownOf } from '../../session/transcript/markdown.ts';
import { transcriptOf } from '../../session/transcript/transcript.ts';
import { ifExists } from '../../store/failure.ts';
import { writeInside } from '../../store/inside.ts';
import type { Destination } from './destination.ts';
import { buildFor, place } from './place.ts';

/** An export, and no change to a session. Returns its folder. */
async function writeArchive(root: string, id: string, archived: Archived): Promise<string> {
  const earlier = ifExists(() => fs.readFileSync(path.join(root, id, 'conversation.json')));
  for (const { name, chunks, isDerived } of archiveFiles(archived, earlier))
    await writeInside(root, `${id}/${name}`, chunks, isDerived);
  return path.join(root, id);
}

/** Makes a session of one chat. With `inMemory` it returns the bytes, and writes no session. */
export async function importChat(raw: RawChat, to: Destination, inMemory = false): Promise<Conversion> {
  const { options } = to;
  const prepared = await prepare(raw.chat, raw.findFile, options);
  const { chat, branch, tally, artifacts, uploads } = prepared;
  const placed = await (inMemory
    ? buildFor(to.slot(chat.id, prepared.title, 1), prepared, to, { isInMemory: true })
    : place(prepared, to));
  const { slot, history, session, outcome } = placed;
  const archived = {
    title: prepared.title,
    original: raw.bytes,
    messages: branch.messages,
    history: history.lines,
    uploads,
    artifacts,
  };
  const unreplayed = options.archive ? artifacts.filter(({ missedEdits }) => missedEdits).map(({ name }) => name) : [];
  return {
    chat: chat.id,
    title: slot.title,
    sessionId: slot.sessionId,
    cwd: to.cwd,
    path: slot.path,
    outcome,
    carried: tally.carried,
    leftOut: tally.leftOut,
    branches: branch.others.map(({ id, messages, lastPrompt }) => ({
      id,
      messages,
      lastPrompt: preview(lastPrompt ? wordsOf(lastPrompt) : ''),
    })),
    tokens: { chat: tokensOf(history), sent: tokensOf(session) },
    transcript: placed.isTrimmed ? slot.transcript : undefined,
    archive: options.archive && !options.dryRun ? await writeArchive(options.archive, chat.id, archived) : undefined,
    remarks: [
      ...placed.remarks,
      ...placed.adjustments,
      ...(unreplayed.length ? [`Some edits could not be replayed in the archive's ${unreplayed.join(', ')}.`] : []),
      ...(to.cwdExists ? [] : [`The project folder ${to.cwd} does not exist yet.`]),
    ],
    ...(inMemory && {
      output: toBuffer(session),
      ...(placed.isTrimmed && {
        transcriptText: [...markdownOf(transcriptOf(slot.title, history.lines), { tools: true })].join(''),
      }),
    }),
  };
}
