import { removing } from '../../engine/step.ts';
import { isThinking } from '../../session/record/api-blocks.ts';
import { isSpacer } from '../../session/resume/exchanges.ts';
import { isThinkingDemanded, vendorsOwn } from '../../session/resume/vendor.ts';
import { BOTH_CLIENTS, type Check, error } from '../check.ts';

export const trailingThinking: Check = {
  id: 'trailing-thinking',
  phase: 'conversation',
  summary: 'No reply ends in a thinking block.',
  cause:
    'The reply was cut off while the model was thinking, after it had already said something. A reply of thinking alone is normal: the client leaves it out.',
  repair: "Removes that reply's thinking.",
  clients: BOTH_CLIENTS,
  subjects: ['trailing-thinking'],
  *find(session) {
    const isVendorsOwn = vendorsOwn(session);
    for (const { reply } of session.exchanges) {
      const last = reply.findLast((line) => !isSpacer(line))?.blocks.at(-1);
      if (!last || !isThinking(last) || isVendorsOwn(last.line)) continue;
      if (isThinkingDemanded(session)) return;
      const blocks = reply.flatMap((line) => (isSpacer(line) ? [] : line.blocks));
      if (blocks.every(isThinking) && reply[0]?.messageId) continue;
      yield error(
        last.line,
        'a reply ends in thinking, which the API refuses',
        removing(blocks.filter(isThinking), 'remove its thinking'),
      );
    }
  },
};
