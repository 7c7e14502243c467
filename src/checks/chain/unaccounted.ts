import { accountOf } from '../../engine/account.ts';
import { count } from '../../session/text/words.ts';
import { BOTH_CLIENTS, type Check, error } from '../check.ts';

export const unaccounted: Check = {
  id: 'unaccounted',
  phase: 'account',
  summary: 'Every message is sent, compacted, rewound, a copy, or of a kind that is never sent.',
  cause:
    'The file holds messages that a resume leaves out, and nothing in it shows that this was meant. It appears where no other check knows the cause, or where the repair of that cause was not safe.',
  repair:
    'None unasked. `cdce fix TARGET --join` sends the other branches too, and `--leaf ID` settles on one. The messages stay in the file either way.',
  clients: BOTH_CLIENTS,
  *find(session) {
    const { lost, sides } = accountOf(session);
    if (!lost.length) return;
    const problem = error(
      lost[0],
      `a resume leaves out ${count(lost.length, 'message')} from here on, for no reason that the file shows`,
    );
    yield sides.some(({ isRewound }) => !isRewound) ? { ...problem, next: 'fix TARGET --join' } : problem;
  },
};
