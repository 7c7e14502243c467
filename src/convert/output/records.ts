import type { JsonObject } from '../../session/json.ts';
import { isCall } from '../../session/record/api-blocks.ts';
import { timeOf } from '../../session/record/dates.ts';
import { apiId, deriveUuid } from '../../session/record/ids.ts';
import { ORIGIN_KEY, usageOf } from '../../session/record/record.ts';
import type { Chat, Message } from '../chat/schema.ts';
import type { Briefing } from './briefings.ts';
import { type Part, type Piece, remark } from './render.ts';

/** What every line is stamped with. */
export interface Stamp {
  cwd: string;
  sessionId: string;
  version: string;
  gitBranch: string;
  slug: string;
}

export interface Rendered {
  message: Message;
  parts: Part[];
}

/** A message's lines with its files among them, and none empty. */
export function withFiles({ message, parts }: Rendered, files: readonly Piece[]): Rendered {
  if (message.isHuman) {
    const filled = (part: Part) =>
      files.length || part.pieces.length ? [...files, ...part.pieces] : [remark('(empty message)')];
    return { message, parts: parts.map((part) => ({ ...part, pieces: filled(part) })) };
  }
  const spoken = parts.filter(({ pieces }) => pieces.length);
  // The API takes images only from the user's side.
  if (files.length)
    spoken.push({
      key: 'files',
      role: 'user',
      isMeta: true,
      pieces: [remark('[Files that came with the reply above]'), ...files],
    });
  return { message, parts: spoken };
}

function messageFor({ role, pieces }: Part, uuid: string): JsonObject {
  const content = pieces.map(({ block }) => block);
  const [only] = content;
  if (role === 'user') return { role, content: content.length === 1 && only?.type === 'text' ? only.text : content };
  // No model is named: a client would switch to it, or warn that it cannot.
  const stop_reason = content.some(isCall) ? 'tool_use' : 'end_turn';
  return {
    id: apiId('msg', uuid),
    type: 'message',
    role,
    content,
    stop_reason,
    stop_sequence: null,
    usage: usageOf(0),
  };
}

/** The title, then the chain. Nothing depends on the clock or on chance. */
export function recordsOf(
  chat: Chat,
  title: string,
  rendered: readonly Rendered[],
  briefings: readonly Briefing[],
  stamp: Stamp,
): JsonObject[] {
  const [source, { cwd, sessionId, version, gitBranch, slug }] = ['claude.ai', stamp];
  const records: JsonObject[] = [
    { type: 'custom-title', customTitle: title, sessionId, slug, [ORIGIN_KEY]: { source, chat: chat.id } },
  ];
  const dates = [...rendered.map(({ message }) => message.created_at), chat.created_at, chat.updated_at];
  let time = timeOf(dates.find((date) => timeOf(date) !== undefined)) ?? 0;
  let timestamp = '';
  let parentUuid: string | null = null;

  function add(part: Part, owner: string, mark: JsonObject) {
    const uuid = deriveUuid(chat.id, owner, part.key);
    records.push({
      parentUuid,
      isSidechain: false,
      type: part.role,
      message: messageFor(part, uuid),
      isMeta: part.isMeta,
      uuid,
      timestamp,
      userType: 'external',
      entrypoint: 'cli',
      cwd,
      sessionId,
      version,
      gitBranch,
      slug,
      [ORIGIN_KEY]: mark,
    });
    parentUuid = uuid;
  }

  function brief(kind: Briefing['briefing']) {
    for (const { text, ...mark } of briefings.filter(({ briefing }) => briefing === kind))
      add({ key: kind, role: 'user', isMeta: true, pieces: [remark(text)] }, 'briefing', {
        source,
        chat: chat.id,
        ...mark,
      });
  }

  for (const [at, { message, parts }] of rendered.entries()) {
    time = Math.max(time, timeOf(message.created_at) ?? time);
    timestamp = new Date(time).toISOString();
    const mark = { source, chat: chat.id, message: message.uuid };
    const lines = [...parts];
    if (!at) {
      const opening: Part = { key: 'opening', role: 'user', pieces: [remark('(the opening message is missing)')] };
      brief('project');
      add((lines[0]?.role === 'user' && lines.shift()) || opening, message.uuid, mark);
      brief('files');
    }
    for (const part of lines) add(part, message.uuid, mark);
  }
  return records;
}
