import { Refusal } from '../refusal.ts';
import type { Session } from './session.ts';
import type { Node } from './tree.ts';

/** The line of the main conversation that the user names by the start of its id. */
export function nodeById(session: Session, prefix: string): Node {
  const exact = session.byUuid.get(prefix);
  const matches = exact ? [exact] : session.nodes.filter(({ line }) => line.uuid?.startsWith(prefix));
  const [node] = matches;
  if (!node) throw new Refusal(`no line has the id "${prefix}"; \`cdce doctor\` lists the branches`);
  if (matches.length > 1)
    throw new Refusal(`${matches.length} lines have ids that start with "${prefix}"; give more of the id`);
  if (!session.isMain(node.line))
    throw new Refusal(`line "${prefix}" belongs to a subagent, so the session cannot resume from it`);
  return node;
}
