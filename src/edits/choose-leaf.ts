import { switchTo } from '../engine/branches.ts';
import type { Edit } from '../engine/step.ts';
import { nodeById } from '../session/resume/named.ts';
import { shortId } from '../session/text/words.ts';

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
