import type { JsonObject } from '../../session/json.ts';
import { textBlock } from '../../session/record/api-blocks.ts';
import { timeOf } from '../../session/record/dates.ts';
import { apiId, deriveUuid } from '../../session/record/ids.ts';
import { ORIGIN_KEY, usageOf } from '../../session/record/record.ts';
import type { Chat, Message } from '../chat/schema.ts';
import { makesCalls, type Part } from './render.ts';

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

function messageFor(part: Part, uuid: string): JsonObject {
  const { role, content } = part;
  const [only] = content;
  if (role === 'user') return { role, content: content.length === 1 && only?.type === 'text' ? only.text : content };
  // No model is named: a client would switch to it, or warn that it cannot.
  const stop_reason = makesCalls(part) ? 'tool_use' : 'end_turn';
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

/** The title, then the chain. Nothing depends on the clock or on chance, and a chat that grows only adds lines. */
export function recordsOf(chat: Chat, title: string, rendered: readonly Rendered[], stamp: Stamp): JsonObject[] {
  const origin = { source: 'claude.ai', chat: chat.id };
  const records: JsonObject[] = [
    { type: 'custom-title', customTitle: title, sessionId: stamp.sessionId, slug: stamp.slug, [ORIGIN_KEY]: origin },
  ];
  const dates = [...rendered.map(({ message }) => message.created_at), chat.created_at, chat.updated_at];
  let time = timeOf(dates.find((date) => timeOf(date) !== undefined)) ?? 0;
  let parentUuid: string | null = null;
  for (const { message, parts } of rendered) {
    time = Math.max(time, timeOf(message.created_at) ?? time);
    const timestamp = new Date(time).toISOString();
    const opening: Part[] =
      !parentUuid && parts[0]?.role === 'assistant'
        ? [{ role: 'user', content: [textBlock('(the opening message is missing)')] }]
        : [];
    for (const [at, part] of [...opening, ...parts].entries()) {
      const uuid = deriveUuid(chat.id, message.uuid, at);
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
        ...stamp,
        [ORIGIN_KEY]: { ...origin, message: message.uuid },
      });
      parentUuid = uuid;
    }
  }
  return records;
}
