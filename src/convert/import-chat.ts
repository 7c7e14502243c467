import { toBuffer } from '../session/file/serialize.ts';
import { transcriptOf } from '../session/text/markdown.ts';
import { preview } from '../session/text/words.ts';
import { writeArchive } from './archive.ts';
import { prepare } from './build.ts';
import { wordsOf } from './content.ts';
import type { Destination } from './destination.ts';
import { buildFor, place } from './placement.ts';
import type { RawChat } from './raw-chat.ts';
import type { Conversion } from './results.ts';

/** Makes a session of one chat. With `inMemory` it returns the bytes, and writes no session. */
export async function importChat(raw: RawChat, to: Destination, inMemory = false): Promise<Conversion> {
  const { options } = to;
  const prepared = await prepare(raw.chat, raw.findFile, options);
  const { chat, branch, tally, artifacts, uploads } = prepared;
  const placed = await (inMemory ? buildFor(to.slot(chat.id, prepared.title, 1), prepared, to) : place(prepared, to));
  const { slot, history, session, outcome } = placed;
  const archived = {
    id: chat.id,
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
    tokens: { chat: history.tokens, sent: session.tokens },
    transcript: placed.isTrimmed ? slot.transcript : undefined,
    archive: options.archive && !options.dryRun ? await writeArchive(options.archive, archived) : undefined,
    remarks: [
      ...placed.remarks,
      ...placed.adjustments,
      ...(unreplayed.length ? [`Some edits could not be replayed in the archive's ${unreplayed.join(', ')}.`] : []),
      ...(to.cwdExists ? [] : [`The project folder ${to.cwd} does not exist yet.`]),
    ],
    ...(inMemory && {
      output: toBuffer(session),
      ...(placed.isTrimmed && { transcriptText: [...transcriptOf(slot.title, history.lines)].join('') }),
    }),
  };
}
