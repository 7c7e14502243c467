import { errorAt } from '../../session/api-error/api-error.ts';
import { apiId, deriveUuid } from '../../session/record/ids.ts';
import { messageOf } from '../../session/record/record.ts';
import { type Check, error, note } from '../check.ts';

export const syntheticTail: Check = {
  id: 'synthetic-tail',
  phase: 'metadata',
  summary: 'The last reply is one that the API can be pointed back to.',
  cause:
    'After a usage limit or a lost connection the client stores a reply of its own, whose id does not start with `msg_`. Some clients send that id back as `previous_message_id`. It is an error once that refusal is recorded, and otherwise a note.',
  repair:
    'Removes the error records at the end and gives other such replies a well-formed id. Your prompts stay. For the note, run `fix --only synthetic-tail`.',
  clients: 'Reported from 2.1.131 on, behind a feature flag. Neither tested client sent the id.',
  subjects: ['previous-id'],
  *find({ sent }, context) {
    const recorded = context.recorded.length > 0;
    const lastReal = sent.findLastIndex((line) => line.isReply && line.messageId?.startsWith('msg_'));
    const tail = sent.slice(lastReal + 1).filter((line) => line.type === 'assistant' && (line.isSynthetic || recorded));
    const last = sent.findLast((line) => line.type === 'assistant');
    // An error about the request itself is for recorded-error to explain.
    if (!recorded && (last?.apiError === undefined || (errorAt(last).subject ?? 'service') !== 'service')) return;
    const message = recorded
      ? 'the last reply has an id that the API refuses as previous_message_id'
      : 'the last reply is an error that the client recorded; it is not sent';
    yield (recorded ? error : note)(tail.at(-1), message, {
      action: 'remove the error records',
      apply(draft) {
        for (const line of tail) {
          const id = apiId('msg', deriveUuid('reply', line.messageId));
          if (line.apiError !== undefined) draft.remove(line);
          else if (line.messageId) draft.update(line, (record) => Object.assign(messageOf(record), { id }));
        }
      },
    });
  },
};
