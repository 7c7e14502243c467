import fs from 'node:fs';
import path from 'node:path';
import { assertBudget } from '../repair/trim.ts';
import { deriveSlug, deriveUuid, isUuid } from '../session/ids.ts';
import { DEFAULT_MAX_TOKENS } from '../session/limits.ts';
import { transcriptOf } from '../session/markdown.ts';
import { Refusal } from '../session/refusal.ts';
import { serialize, toBuffer } from '../session/serialize.ts';
import { Session } from '../session/session.ts';
import { count, preview } from '../session/words.ts';
import { companionDir, defaultConfigDir, projectDir, realPath } from '../store/layout.ts';
import { assertNotOpen } from '../store/open-clients.ts';
import { type OpenFile, withFile } from '../store/open-file.ts';
import { writeTranscript } from '../store/transcript.ts';
import { replaceSession, startsWith, writeNew } from '../store/write.ts';
import { writeArchive } from './archive.ts';
import { type Built, fitToLimits, type Prepared, prepare } from './build.ts';
import { wordsOf } from './content.ts';
import { EarlierImport } from './earlier-import.ts';
import { currentGitBranch } from './git-branch.ts';
import type { ConvertOptions } from './options.ts';
import type { RawChat } from './raw-chat.ts';
import { recordsOf } from './records.ts';
import type { Conversion, Outcome } from './results.ts';

const DEFAULT_VERSION = '2.1.114';
const TRANSCRIPT = 'transcript.md';

/** One place that a chat may be imported to. */
interface Slot {
  sessionId: string;
  path: string;
  title: string;
}

interface Placed extends Built {
  outcome: Outcome;
  remarks: string[];
}

export function assertOptions({ sessionId, maxTokens }: ConvertOptions): void {
  if (sessionId !== undefined && !isUuid(sessionId))
    throw new Refusal('--session-id must be a uuid, or the client will not list the session');
  assertBudget(maxTokens ?? DEFAULT_MAX_TOKENS);
}

class Import {
  readonly cwd: string;
  readonly configDir: string;

  constructor(
    readonly prepared: Prepared,
    readonly options: ConvertOptions,
  ) {
    this.cwd = realPath(options.cwd ?? '.');
    this.configDir = options.configDir ?? defaultConfigDir();
  }

  /** The chat's own id first; the later slots take it when the session there has gone its own way. */
  slot(nth: number): Slot {
    const { chat, title } = this.prepared;
    const first = this.options.sessionId?.toLowerCase() ?? chat.id;
    const sessionId = nth > 1 ? deriveUuid(first, 'fork', nth) : first;
    const file = this.options.out ?? path.join(projectDir(this.configDir, this.cwd), `${sessionId}.jsonl`);
    return { sessionId, path: path.resolve(file), title: nth > 1 ? `${title} (claude.ai, ${nth})` : title };
  }

  async build(slot: Slot, earlier?: EarlierImport): Promise<Placed> {
    const { options, prepared, cwd } = this;
    const { sessionId, title } = slot;
    const records = recordsOf(prepared.chat, title, prepared.rendered, {
      cwd,
      sessionId,
      version: options.version ?? earlier?.stamp.version ?? DEFAULT_VERSION,
      gitBranch: options.gitBranch ?? earlier?.stamp.gitBranch ?? currentGitBranch(cwd) ?? 'master',
      slug: options.slug || earlier?.stamp.slug || deriveSlug(title, sessionId),
    });
    const kept = earlier?.keepMediaIn(records);
    const built = await fitToLimits(
      records,
      prepared,
      options.maxTokens ?? DEFAULT_MAX_TOKENS,
      path.join(companionDir(slot.path), TRANSCRIPT),
    );
    return {
      ...built,
      outcome: 'created',
      remarks: kept ? [`Kept ${count(kept, 'file')} from the earlier import that this input lacks.`] : [],
    };
  }

  async write(slot: Slot, { history, session, isTrimmed }: Built, existing?: OpenFile): Promise<void> {
    if (this.options.dryRun) return;
    assertNotOpen(slot.path, this.configDir);
    if (isTrimmed) await writeTranscript(companionDir(slot.path), TRANSCRIPT, slot.title, history.lines);
    if (existing) await replaceSession(existing, serialize(session), 'convert', this.configDir);
    else await writeNew(slot.path, serialize(session), true);
  }

  /** Undefined where the session in this slot has something that the chat lacks, and must stay as it is. */
  async update(slot: Slot, file: OpenFile): Promise<Placed | undefined> {
    const { chat, rendered } = this.prepared;
    const earlier = EarlierImport.read(file, chat);
    if (!earlier)
      throw new Refusal(
        `${slot.path} exists and is not cdce's import of this chat, so it was left alone; choose another ${this.options.out ? '--out' : '--session-id'}`,
      );
    const placed = await this.build(slot, earlier);
    const inChat = new Set(chat.messages.map(({ uuid }) => uuid));
    const added = rendered.filter(({ message }) => !earlier.messages.has(message.uuid)).length;
    const isAhead = [...earlier.messages].some((uuid) => !inChat.has(uuid));
    if (earlier.wentOn || isAhead) {
      const reason = earlier.wentOn ? 'has gone on in the terminal' : 'has newer messages than this input';
      return added
        ? undefined
        : { ...placed, outcome: 'unchanged', remarks: [`The session ${reason}, and was left as it is.`] };
    }
    if (startsWith(file, serialize(placed.session)) && earlier.messages.size === rendered.length)
      return { ...placed, outcome: 'unchanged' };

    await this.write(
      slot,
      { ...placed, session: new Session([...placed.session.lines, ...earlier.clientNotes]) },
      file,
    );
    const isExtension = added > 0 && earlier.messages.size + added === rendered.length;
    const remark = isExtension
      ? `Added ${count(added, 'new message')}.`
      : 'The earlier import, which had not gone on, was replaced; `cdce undo` brings it back.';
    return { ...placed, outcome: isExtension ? 'extended' : 'replaced', remarks: [remark, ...placed.remarks] };
  }

  async place(): Promise<[Slot, Placed]> {
    for (let nth = 1; ; nth++) {
      const slot = this.slot(nth);
      if (!fs.statSync(slot.path, { throwIfNoEntry: false })?.size) {
        const placed = await this.build(slot);
        await this.write(slot, placed);
        if (nth === 1) return [slot, placed];
        const remark = `Session ${this.slot(nth - 1).sessionId} holds messages that this chat does not, so it was left as it is, and the chat became a second session.`;
        return [slot, { ...placed, outcome: 'forked', remarks: [remark] }];
      }
      const placed = await withFile(slot.path, (file) => this.update(slot, file));
      if (placed) return [slot, placed];
      if (this.options.out)
        throw new Refusal(`${slot.path} has gone on since it was imported, so it was left alone; choose another --out`);
    }
  }
}

/** Makes a session of one chat. With `inMemory` it returns the bytes, and writes no session. */
export async function importChat(raw: RawChat, options: ConvertOptions, inMemory = false): Promise<Conversion> {
  const prepared = await prepare(raw.chat, raw.findFile, options);
  const { chat, branch, tally, artifacts, uploads } = prepared;
  const job = new Import(prepared, options);
  const [slot, placed] = inMemory ? [job.slot(1), await job.build(job.slot(1))] : await job.place();
  const { history, session, outcome } = placed;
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
    cwd: job.cwd,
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
    transcript: placed.isTrimmed ? path.join(companionDir(slot.path), TRANSCRIPT) : undefined,
    archive: options.archive && !options.dryRun ? await writeArchive(options.archive, archived) : undefined,
    remarks: [
      ...placed.remarks,
      ...placed.adjustments,
      ...(unreplayed.length ? [`Some edits could not be replayed in the archive's ${unreplayed.join(', ')}.`] : []),
      ...(fs.existsSync(job.cwd) ? [] : [`The project folder ${job.cwd} does not exist yet.`]),
    ],
    ...(inMemory && {
      output: toBuffer(session),
      ...(placed.isTrimmed && { transcriptText: [...transcriptOf(slot.title, history.lines)].join('') }),
    }),
  };
}
