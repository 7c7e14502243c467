import { BOTH_CLIENTS, type Check } from '../check.ts';
import { type Hidden, hiddenSides, recoveries } from './hidden-sides.ts';

const isStranded = ({ side, head }: Hidden) =>
  head?.line.isMessage === false && side.fork && side.nodes.find(({ line }) => line.isMessage)?.line.isTyped === false;

function describe({ head }: Hidden): string {
  const kind = head?.line.subtype === 'api_error' ? 'a late retry notice' : `a stray ${head?.line.type} record`;
  return `${kind} took over the chain and left a reply on a side branch`;
}

export const strandedReply: Check = {
  id: 'stranded-reply',
  phase: 'chain',
  summary: 'No reply is left on a side branch by a status record.',
  cause:
    'A retry notice (`api_error`), a `progress` line or a hook attachment was written late, under the line that a reply already hung from. The conversation went on from that record, and the reply that you read is gone after a resume.',
  repair: 'Hangs the record from the end of the stranded turn.',
  clients: `${BOTH_CLIENTS} Such files are reported from clients up to 2.1.83 (progress) and from 2.1.170 to 2.1.247 (retries).`,
  find: (session) => recoveries(session, hiddenSides(session).filter(isStranded), describe),
};
