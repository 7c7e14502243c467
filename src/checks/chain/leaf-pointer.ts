import { switchTo } from '../../engine/branches.ts';
import { endBelow } from '../../session/resume/leaves.ts';
import { countMessages, sentAlong } from '../../session/resume/sent.ts';
import { byTime, pathTo } from '../../session/resume/tree.ts';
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
    const { pointer, leaf, oldClientLeaf, nodes } = session;
    if (!leaf || !oldClientLeaf || (leaf === oldClientLeaf && !leaf.children.length)) return;
    if (pointer?.peek().explicit === true && pointer.references[0] === leaf.line.uuid) return;
    const [pointed, last] = [endBelow(session, leaf), endBelow(session, oldClientLeaf)];
    const newest = byTime(pointed, last) > 0 ? pointed : last;
    const whole = sentAlong(pathTo(newest), nodes).map(({ line }) => line);
    const missed = [leaf, oldClientLeaf].map((end) => {
      const sent = new Set(sentAlong(pathTo(end), nodes).map(({ line }) => line));
      return whole.filter((line) => !sent.has(line) && (line.isMessage || line.type === 'attachment'));
    });
    const isOutOfOrder = newest !== last || pointed === last;
    const forgets = Math.max(...missed.map(countMessages));
    if (isOutOfOrder ? !missed.flat().length : !forgets && pathTo(newest).includes(pointed)) return;
    const problem = error(
      isOutOfOrder ? newest.line : pointer,
      isOutOfOrder
        ? 'the conversation ends here, but an earlier line of it ends the file, and a client stops there'
        : 'points to an older branch, which client 2.1.358 resumes in place of the newest',
      {
        action: isOutOfOrder ? 'mark it as the leaf' : 'point to the newest branch',
        apply: (draft) => switchTo(draft, newest, 'they lie on an older branch'),
      },
    );
    yield { ...problem, forgets };
  },
};
