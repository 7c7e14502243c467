import { countMessages, sentAlong } from '../../session/resume/sent.ts';
import { pathTo } from '../../session/resume/tree.ts';
import { type Check, error } from '../check.ts';

export const leafPointer: Check = {
  id: 'leaf-pointer',
  phase: 'chain',
  summary: 'Every client resumes from the newest conversation.',
  cause:
    'A `last-prompt` record names a leaf on an older branch, because a second terminal or an older client wrote after it. Or the last reply was written before its parent, in a file with branches.',
  repair:
    'Appends a pointer to the newest branch. The other stays in the file, and `fix --leaf` can make it live. A pointer marked `explicit` is left alone.',
  clients: '2.1.358 follows the pointer; 2.1.114 follows the last line of the file.',
  *find(session) {
    const { pointer, leaf, newest, nodes } = session;
    if (!newest) return;
    if (leaf !== newest && pointer?.peek().explicit !== true) {
      const forgets = countMessages(sentAlong(pathTo(newest), nodes).flatMap((node) => (node.isSent ? [] : node.line)));
      if (!forgets) return;
      const problem = error(pointer, 'points to an older branch, which client 2.1.358 resumes in place of the newest', {
        action: 'point to the newest branch',
        apply(draft) {
          draft.pointAt(newest.line.uuid, newest.line);
          draft.mayChangeBranch = true;
        },
      });
      yield { ...problem, forgets };
    } else if (
      leaf === newest &&
      newest.line.isSpoken &&
      newest.parent &&
      newest.parent.index > newest.index &&
      newest.parent.isOnPath
    ) {
      const isKept = session.compaction?.kept.includes(newest);
      if (
        isKept ||
        !nodes.some((node) => !node.isSent && !node.children.length && node.line.isMessage && session.isMain(node.line))
      )
        return;
      yield error(newest.line, 'the last message was written before its parent, so client 2.1.114 leaves it out', {
        action: 'mark it as the leaf',
        apply: (draft) => draft.makeLive(newest),
      });
    }
  },
};
