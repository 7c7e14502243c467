import type { Conversion } from '../../api.ts';
import { wordsOf } from '../../convert/chat/content.ts';
import type { Project } from '../../convert/chat/project.ts';
import type { RawChat } from '../../convert/input/raw-chat.ts';
import { type Prepared, prepare } from '../../convert/output/prepare.ts';
import { mayBeStale } from '../../convert/output/works.ts';
import { toBuffer } from '../../session/file/serialize.ts';
import { preview } from '../../session/text/words.ts';
import { markdownOf } from '../../session/transcript/markdown.ts';
import { transcriptOf } from '../../session/transcript/transcript.ts';
import { type Archived, archive } from './archive.ts';
import { compose } from './compose.ts';
import type { Destination } from './destination.ts';
import { type Placed, place } from './place.ts';

function* remarksOn(
  { slot, cwd, stored, remarks, adjustments }: Placed,
  archived: Archived | undefined,
  to: Destination,
) {
  if (slot.isElsewhere)
    yield `The chat was imported before, in ${cwd}, and has one session. \`cdce move ${slot.sessionId} --cwd FOLDER\` gives it to another folder.`;
  for (const twin of slot.twins) yield `${twin} has the same id, and was left as it is; the client may resume either.`;
  yield* remarks;
  yield* adjustments;
  yield* archived?.remarks ?? [];
  const stale = [...new Set([...stored, ...(archived?.works ?? [])].filter(mayBeStale).map(({ name }) => name))];
  if (stale.length)
    yield `Possibly stale, as a shell command or an edit could not be replayed: ${preview(stale.join(', '), 400)}`;
  if (!slot.isElsewhere && !to.cwdExists) yield `The project folder ${to.cwd} does not exist yet.`;
}

export function conversionOf(
  placed: Placed,
  { chat, branch }: Prepared,
  to: Destination,
  archived?: Archived,
): Conversion {
  const { slot } = placed;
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
    archive: to.options.dryRun ? undefined : archived?.folder,
    remarks: [...remarksOn(placed, archived, to)],
  };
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
  const prepared = await prepare(raw.chat, raw.findFile, { ...options, project, json: raw.bytes });
  const { chat, title } = prepared;
  const placed: Placed = inMemory
    ? { ...(await compose(to.slot(chat.id, title, 1, true), prepared, to, { writes: 'bytes' })), outcome: 'created' }
    : await place(prepared, to);
  const { slot, history, session } = placed;
  const archived = options.archive ? await archive(options.archive, { raw, prepared, placed }, options) : undefined;
  return {
    ...conversionOf(placed, prepared, to, archived),
    ...(inMemory && {
      output: toBuffer(session),
      ...(placed.isTrimmed && {
        transcriptText: [...markdownOf(transcriptOf(slot.title, history.lines), { tools: true })].join(''),
      }),
    }),
  };
}
