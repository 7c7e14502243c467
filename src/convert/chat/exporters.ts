import { asArray, asObject, asString, isObject, type JsonObject } from '../../session/json.ts';
import { fenced } from '../../session/text/readable.ts';

/** A scraped paragraph, list or table, whose parts nest under `data`. */
function scrapedText(part: unknown): string {
  if (Array.isArray(part)) return part.map(scrapedText).join('\n');
  if (!isObject(part)) return String(part ?? '');
  const text = scrapedText(part.data);
  return part.type === 'pre' ? fenced(text, asString(part.language)) : text;
}

const scraped = (name: unknown, date: unknown, turns: [unknown, string][]): JsonObject => ({
  name,
  updated_at: date,
  chat_messages: turns.map(([who, text]) => ({
    sender: /^(prompt|user|human|you)$/i.test(String(who)) ? 'human' : 'assistant',
    text,
  })),
});

/** Brings what browser exporters save into the shape of claude.ai's own response. */
export function unwrap(value: unknown): unknown {
  if (!isObject(value) || 'chat_messages' in value) return value;
  if (isObject(value.raw_provider_payload)) return value.raw_provider_payload;
  const meta = asObject(value.meta);
  if (meta && Array.isArray(value.chats)) {
    return scraped(
      meta.title,
      meta.exported_at,
      value.chats.filter(isObject).map((turn) => [turn.type, scrapedText(turn.message)]),
    );
  }
  const messages = asArray(value.messages).filter(isObject);
  if (value.exporter && messages.every((turn) => typeof turn.content === 'string')) {
    return scraped(
      value.title,
      value.date,
      messages.map((turn) => [turn.author, String(turn.content)]),
    );
  }
  return value;
}
