import { joinBranches, otherBranches } from '../engine/branches.ts';
import type { Edit } from '../engine/step.ts';
import { nodeById } from '../session/resume/named.ts';
import { count } from '../session/text/words.ts';

/** Sends the other branches too, in the order of time: all of them, or the one that ends at a line. */
export const joinEdit = (prefix: string | undefined): Edit => ({
  id: 'branches',
  *plan(session) {
    const { leaf } = session;
    const chosen = prefix ? [nodeById(session, prefix)] : otherBranches(session).map(({ tip }) => tip);
    const tips = chosen.filter((tip) => !tip.isSent);
    if (!leaf || !tips[0]) return;
    yield {
      line: tips[0].line,
      message: `a resume leaves out ${count(tips.length, 'other branch', 'other branches')}`,
      action: 'send all sides, in the order of time',
      apply: (draft) => joinBranches(draft, [leaf, ...tips]),
    };
  },
});
