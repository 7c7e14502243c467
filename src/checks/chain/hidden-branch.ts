import type { Session } from '../../session/resume/session.ts';
import { BOTH_CLIENTS, type Check } from '../check.ts';
import { type Hidden, hiddenSides, recoveries } from './hidden-sides.ts';

function describe(session: Session, { side: { top, fork, isRewound }, head }: Hidden): string {
  const where = `the branch from line ${session.numberOf(top.line)}`;
  if (isRewound) return `${where} looks rewound, but the next reply's usage shows that it was sent`;
  if (!head)
    return `the conversation goes on at line ${session.numberOf(top.line)}, past the line that a resume ends on`;
  if (fork) return `this line hides ${where}, though no prompt or retry of yours made the fork`;
  return top.line.peek().sessionId === head.line.peek().sessionId
    ? `a new root here hides ${where}`
    : `a second session starts here, and hides the one from line ${session.numberOf(top.line)}`;
}

export const hiddenBranch: Check = {
  id: 'hidden-branch',
  phase: 'chain',
  summary: 'Every fork was made by a prompt of yours, or by a retry.',
  cause:
    'A tool result came late and took the end of the file, a client went on from a stale leaf, a line names the wrong parent, or two sessions were saved in one file. The rest of the conversation is then a side branch that nobody left.',
  repair:
    'Links the false line to the parent that the evidence points to, or resumes from the true end. Where both sides hold conversation, it sends both, turn by turn in the order of time.',
  clients: BOTH_CLIENTS,
  find: (session) => recoveries(session, hiddenSides(session), (hidden) => describe(session, hidden)),
};
