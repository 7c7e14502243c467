import { loadSession } from '../../session/file/load.ts';
import type { Source } from '../../session/file/source.ts';
import { asObject, asString, type JsonObject } from '../../session/json.ts';
import { Flaw, type Line } from '../../session/record/line.ts';
import { contentOf, ORIGIN_KEY, setContent } from '../../session/record/record.ts';
import { Refusal } from '../../session/refusal.ts';
import type { Session } from '../../session/resume/session.ts';
import type { Chat } from '../chat/schema.ts';
import type { Stamp } from './records.ts';

const originOf = (line: Line) => asObject(line.peek()[ORIGIN_KEY]);

/** The session that an earlier import of a chat made, as it is now. */
export class EarlierImport {
  readonly session: Session;
  /** The chat's messages that it holds. */
  readonly messages: ReadonlySet<string>;
  /** It holds words that the chat does not: said in the terminal, or in a line too broken to tell. */
  readonly wentOn: boolean;
  readonly stamp: Partial<Stamp>;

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
    const imported = session.lines.filter((line) => line.isMarked && line.isMessage);
    const first = imported[0]?.peek() ?? {};
    this.session = session;
    this.messages = new Set(imported.flatMap((line) => asString(originOf(line)?.message) ?? []));
    this.wentOn = session.lines.some((line) => (line.isMessage && !line.isMarked) || line.flaws & Flaw.broken);
    this.stamp = { slug: asString(first.slug), gitBranch: asString(first.gitBranch), version: asString(first.version) };
  }

  /** What the client noted on opening it, such as a new title. A leaf pointer would be stale. */
  get clientNotes(): Line[] {
    return this.session.lines.filter(
      (line) => line.type && !line.isLink && !line.isMarked && line.type !== 'last-prompt',
    );
  }

  /** An account export has no files, and must not take away those that an earlier import had. */
  keepMediaIn(records: readonly JsonObject[]): number {
    let kept = 0;
    for (const record of records) {
      const line = this.session.byUuid.get(String(record.uuid))?.line;
      const had = line?.blocks.filter((block) => block.media).length;
      if (!line || !had || line.type !== record.type) continue;
      const has = contentOf(record).filter((block) => asObject(block)?.source).length;
      if (has >= had) continue;
      setContent(record, contentOf(line.peek()));
      kept += had - has;
    }
    return kept;
  }
}
