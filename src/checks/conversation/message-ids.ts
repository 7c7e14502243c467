import type { Draft } from '../../engine/draft.ts';
import { isCall, isServerCall } from '../../session/record/api-blocks.ts';
import { apiId } from '../../session/record/ids.ts';
import type { Line } from '../../session/record/line.ts';
import { messageOf, ORIGIN_KEY } from '../../session/record/record.ts';
import { BOTH_CLIENTS, type Check, error } from '../check.ts';

/** Gives each run of reply lines that carries `shared` an id of its own. */
function separate(draft: Draft, shared: string | undefined) {
  let id: string | undefined;
  for (const { line } of draft.session.path) {
    if (line.type === 'user') id = undefined;
    if (!line.isReply || line.messageId !== shared) continue;
    id ??= apiId('msg', draft.newUuid('reply', line.uuid));
    const own = id;
    draft.update(line, (record) => {
      messageOf(record).id = own;
      // The missing id was the only sign that the line is imported.
      if (!shared) record[ORIGIN_KEY] ??= { source: 'another converter' };
    });
  }
  const { session } = draft;
  const sideways = session.sent.filter((line) => !session.nodeOf(line)?.isOnPath);
  if (shared) draft.release(sideways, 'the shared id had it sent out of turn, or from a rewound branch');
}

export const messageIds: Check = {
  id: 'message-ids',
  phase: 'conversation',
  summary: 'Separate replies have separate message ids, where tool calls lie between them.',
  cause:
    'The client joins reply lines that share a `message.id` across tool results. Where a converter wrote no ids, or a gateway gave every reply the same one, separate turns are merged and sent out of order.',
  repair: 'Gives each reply an id of its own.',
  clients: BOTH_CLIENTS,
  *find({ exchanges, sent }) {
    const merged = exchanges.filter(({ reply, after }) => reply.length > 1 && after.length > 0);
    if (!merged.length) return;
    let places: Map<Line, number> | undefined;
    const placeOf = (line: Line) => {
      places ??= new Map(sent.map((other, at) => [other, at]));
      return places.get(line) ?? 0;
    };
    const reported = new Set<string | undefined>();
    for (const { reply, after } of merged) {
      const id = reply[0]?.messageId;
      // One reply may really go on after its results, but not after it has ended and the user has spoken.
      const divider = after.find((line) => !id || line.isPrompt);
      const at = divider ? reply.findIndex((line) => placeOf(line) > placeOf(divider)) : -1;
      const wasWaiting = reply[at - 1]?.blocks.some((block) => isCall(block) || isServerCall(block));
      if (at < 1 || (id && wasWaiting) || reported.has(id)) continue;
      reported.add(id);
      yield error(
        reply[at],
        `replies ${id ? 'share one' : 'have no'} message id, so the client merges them and sends the turns out of order`,
        {
          action: 'give each reply its own id',
          apply: (draft) => separate(draft, id),
        },
      );
    }
  },
};
