import { uuid } from './session-builder.js';

export const ROOT = '00000000-0000-4000-8000-000000000000';

/** A claude.ai conversation whose messages alternate, starting with the user. Each is a text, a list of blocks, or fields. */
export function chatOf(name, turns) {
  const chat_messages = turns.map((turn, at) => ({
    uuid: uuid(`${name}/${at}`),
    parent_message_uuid: at ? uuid(`${name}/${at - 1}`) : ROOT,
    sender: at % 2 ? 'assistant' : 'human',
    created_at: new Date(Date.UTC(2026, 2, 1) + at * 60_000).toISOString(),
    text: '',
    ...(typeof turn === 'string'
      ? { content: [{ type: 'text', text: turn }] }
      : Array.isArray(turn)
        ? { content: turn }
        : turn),
  }));
  return { uuid: uuid(name), name, updated_at: chat_messages.at(-1)?.created_at, chat_messages };
}

/** `count` messages of about `length` characters, tagged `say-0` onwards. */
export const longChat = (name, count, length, filler = 'The north bed needs compost before the beans go in. ') =>
  chatOf(
    name,
    Array.from({ length: count }, (_, at) => `say-${at} ${filler.repeat(length / filler.length)}`),
  );
