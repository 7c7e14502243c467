import { isResult } from '../../session/record/api-blocks.ts';
import { BOTH_CLIENTS, type Check, error } from '../check.ts';
import { keyList, removingKeys } from './stray-keys.ts';

export const toolResultKeys: Check = {
  id: 'tool-result-keys',
  phase: 'conversation',
  summary: "A tool result and its items carry only the API's keys.",
  cause:
    'claude.ai stores `uuid`, `name`, `citations` and timestamps on tool results. Copied into a session, they make the API refuse every request.',
  repair: 'Removes those keys. With `--strict`, abandoned and compacted lines are checked too.',
  clients: BOTH_CLIENTS,
  subjects: ['result-key'],
  mayCause: 'key',
  *find(session, { strict }) {
    for (const line of strict ? session.lines : session.sent) {
      for (const result of line.blocks) {
        if (!isResult(result) || !(result.strayKeys.length || result.items.some((item) => item.strayKeys.length)))
          continue;
        const strays = [result, ...result.items]
          .filter((block) => block.strayKeys.length)
          .map((block) => [block, block.strayKeys] as const);
        const keys = keyList(strays.flatMap(([, names]) => names));
        yield error(
          line,
          `a tool result carries ${keys}; the API answers "Extra inputs are not permitted"`,
          removingKeys(strays),
        );
      }
    }
  },
};
