import { otherBranches } from '../../engine/branches.ts';
import { count } from '../../session/text/words.ts';
import { BOTH_CLIENTS, type Check, note } from '../check.ts';
import { describeBranch } from './describe-branch.ts';

const MOST_LISTED = 20;

export const branches: Check = {
  id: 'branches',
  phase: 'account',
  summary: 'Lists the branches that a resume does not send.',
  cause:
    'A rewind leaves a branch behind on purpose. Two terminals on one session, a queued prompt that hangs from an old line, or a prompt that lost its parent leave the same shape and can hide the real conversation.',
  repair:
    'None unasked, since the file cannot say which it was. `cdce fix TARGET --leaf ID` makes a branch the live one. `--join` sends all of them in the order of time, or with `--leaf ID` that one too.',
  clients: BOTH_CLIENTS,
  *find(session) {
    const others = otherBranches(session).sort((a, b) => b.unsent - a.unsent);
    const [largest] = others;
    if (!largest || !session.leaf) return;
    const listed = others.slice(0, MOST_LISTED);
    const lastFork = Math.max(...listed.map(({ side }) => side.liveFrom));
    const origin = largest.side.fork
      ? 'as a rewind leaves'
      : 'before a new root, and nothing shows whether you rewound to the start or a link was lost';
    const message = `${count(others.length, 'other branch', 'other branches')}, ${origin}; ${others.length > 1 ? 'the largest' : 'it'} holds ${count(largest.unsent, 'message')} that a resume does not send, and that \`fix --join\` would`;
    yield {
      ...note(largest.tip.line, message),
      branches: [
        describeBranch(session, session.leaf, session.path[lastFork]),
        ...listed.map(({ tip, first }) => describeBranch(session, tip, first)),
      ],
      next: 'fix TARGET --leaf ID',
    };
  },
};
