import { switchTo } from '../engine/branches.ts';
import type { Edit } from '../engine/step.ts';
import { Refusal } from '../session/refusal.ts';
import type { Session } from '../session/resume/session.ts';
import type { Node } from '../session/resume/tree.ts';
import { shortId } from '../session/text/words.ts';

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

/** Makes the branch that ends at a line the one that resumes. */
export const chooseLeafEdit = (prefix: string): Edit => ({
  id: 'branches',
  *plan(session) {
    const node = nodeById(session, prefix);
    const lastMessage = session.path.findLastIndex(({ line }) => line.isMessage);
    if (session.leaf === session.oldClientLeaf && session.path.slice(lastMessage).includes(node)) return;
    yield {
      line: node.line,
      message: 'a resume follows another branch',
      action: `make ${shortId(node.line.uuid ?? '')} the live branch`,
      apply: (draft) => switchTo(draft, node, 'you chose another branch; they stay in the file', 'choice'),
    };
  },
});
