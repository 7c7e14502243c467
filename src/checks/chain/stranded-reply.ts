import { countMessages } from '../../session/resume/sent.ts';
import type { Session } from '../../session/resume/session.ts';
import { type Node, subtree } from '../../session/resume/tree.ts';
import { BOTH_CLIENTS, type Check, error } from '../check.ts';

/** The side branch of `fork` that goes on with its turn. One that starts with a prompt is a rewind. */
function strandedAt(session: Session, fork: Node, before: number): Node[] | undefined {
  const sides = fork.children.filter((child) => !child.isOnPath && session.isMain(child.line));
  return sides
    .map((side) =>
      subtree(side)
        .filter((node) => node.index < before && !node.isOnPath && session.isMain(node.line))
        .sort((a, b) => a.index - b.index),
    )
    .findLast(
      (side) =>
        side.find(({ line }) => line.isMessage && !line.isMeta)?.line.isPrompt === false &&
        side.some((node) => node.line.isReply && !node.isSent),
    );
}

export const strandedReply: Check = {
  id: 'stranded-reply',
  phase: 'chain',
  summary: 'No reply is left on a side branch by a status record.',
  cause:
    'A retry notice (`api_error`), a `progress` line or a hook attachment was written late, under the line that a reply already hung from. The conversation went on from that record, and the reply that you read is gone after a resume.',
  repair: 'Hangs the record from the end of the stranded turn.',
  clients: `${BOTH_CLIENTS} Such files are reported from clients up to 2.1.83 (progress) and from 2.1.170 to 2.1.247 (retries).`,
  *find(session) {
    const { path } = session;
    let nextMessage = 0;
    for (const [at, fork] of path.entries()) {
      const usurper = path[at + 1];
      if (fork.children.length < 2 || !usurper || usurper.line.isMessage || usurper.line.isBoundary) continue;
      for (nextMessage = Math.max(nextMessage, at + 1); path[nextMessage]?.line.isMessage === false; ) nextMessage++;
      const next = path[nextMessage];
      // A reply after the record is the retry's own answer, and the side branch the attempt that failed.
      if (next?.line.isReply && usurper.line.type !== 'progress') continue;
      const stranded = strandedAt(session, fork, next?.index ?? Number.POSITIVE_INFINITY);
      const tip = stranded?.findLast(({ line }) => line.type !== 'progress');
      const heir = tip && path.slice(at + 1, nextMessage + 1).find((node) => node.index > tip.index);
      if (!stranded || !heir) continue;
      const kind = usurper.line.subtype === 'api_error' ? 'a late retry notice' : `a stray ${usurper.line.type} record`;
      const problem = error(usurper.line, `${kind} took over the chain and left a reply on a side branch`, {
        action: `link it to line ${session.numberOf(tip.line)}`,
        apply: (draft) => draft.set(heir.line, { parentUuid: tip.line.uuid }),
      });
      yield { ...problem, forgets: countMessages(stranded.flatMap((node) => (node.isSent ? [] : node.line))) };
    }
  },
};
