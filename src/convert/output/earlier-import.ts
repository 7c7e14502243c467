import { loadSession } from '../../session/file/load.ts';
import type { Source } from '../../session/file/source.ts';
import { addTo } from '../../session/groups.ts';
import { asArray, asString, isObject, type JsonObject } from '../../session/json.ts';
import { Flaw, type Line } from '../../session/record/line.ts';
import { isBriefing, originOf } from '../../session/record/origin.ts';
import { contentOf, textOf } from '../../session/record/record.ts';
import { Refusal } from '../../session/refusal.ts';
import type { Session } from '../../session/resume/session.ts';
import type { Chat } from '../chat/schema.ts';
import { type Briefing, keptSchema } from './briefings.ts';
import type { Stamp } from './records.ts';

/** The lines by the chat's message that they were made of. */
export function byMessage(lines: readonly Line[]): Map<string, Line[]> {
  const messages = new Map<string, Line[]>();
  for (const line of lines) {
    const uuid = line.isMessage && !line.isSummary ? asString(originOf(line)?.message) : undefined;
    if (uuid) addTo(messages, uuid, line);
  }
  return messages;
}

/** What an import has of a chat that a later input may lack. */
export type Holdings = Pick<EarlierImport, 'messages' | 'briefing' | 'fileBlocksOf'>;

/** The session that an earlier import of a chat made, as it is now. */
export class EarlierImport {
  readonly session: Session;
  /** The chat's messages that it holds. */
  readonly messages: ReadonlyMap<string, Line[]>;
  /** It holds words that the chat does not: said in the terminal, or in a line too broken to tell. */
  readonly wentOn: boolean;
  readonly stamp: Partial<Stamp>;
  /** The number of the line from which on it holds only copies. */
  readonly #shortenedAt: number;

  /** Undefined where the file is not an import of this chat. */
  static read(source: Source, chat: Chat): EarlierImport | undefined {
    try {
      const session = loadSession(source, true);
      const marked = session.lines.find((line) => line.isMarked);
      return marked && originOf(marked)?.chat === chat.id ? new EarlierImport(session) : undefined;
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }

  private constructor(session: Session) {
    const { slug, gitBranch, version, cwd } =
      session.lines.find((line) => line.isMarked && line.isMessage)?.peek() ?? {};
    this.session = session;
    this.#shortenedAt = session.lines.find((line) => line.isBoundary)?.number ?? Number.POSITIVE_INFINITY;
    this.messages = byMessage(session.lines);
    this.wentOn = session.lines.some((line) => (line.isMessage && !line.isMarked) || line.flaws & Flaw.broken);
    this.stamp = {
      slug: asString(slug),
      gitBranch: asString(gitBranch),
      version: asString(version),
      cwd: asString(cwd),
    };
  }

  /** What the client noted on opening it, such as a new title. A leaf pointer would be stale. */
  get clientNotes(): Line[] {
    return this.session.lines.filter(
      (line) => line.type && !line.isLink && !line.isMarked && line.type !== 'last-prompt',
    );
  }

  briefing(kind: Briefing['briefing']): Briefing | undefined {
    const line = this.session.lines.find((each) => isBriefing(each) && originOf(each)?.briefing === kind);
    if (!line) return undefined;
    const { files, project } = originOf(line) ?? {};
    const kept = asArray(files).flatMap((file) => keptSchema.safeParse(file).data ?? []);
    return { briefing: kind, text: textOf(line.peek()), files: kept, project: asString(project) };
  }

  /** What it holds, as a session with the folder `to` would name it. Its own folder is `from`. */
  lentTo(from: string, to: string): Holdings {
    const moved = (text: string) => text.replaceAll(from, () => to);
    return {
      messages: this.messages,
      briefing: (kind) => {
        const briefing = this.briefing(kind);
        return briefing && { ...briefing, text: moved(briefing.text) };
      },
      fileBlocksOf: (message) =>
        this.fileBlocksOf(message).map((block) =>
          typeof block.text === 'string' ? { ...block, text: moved(block.text) } : block,
        ),
    };
  }

  /** The blocks among which a message's files are. They are found by the message, since line ids have changed form. */
  fileBlocksOf(message: string): JsonObject[] {
    const lines = (this.messages.get(message) ?? []).filter((line) => line.number < this.#shortenedAt);
    return lines.flatMap((line) =>
      line.type === 'user' && !line.hasResult ? contentOf(line.peek()).filter(isObject) : [],
    );
  }
}
