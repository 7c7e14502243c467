import { joinBranches } from '../../engine/branches.ts';
import { Flaw, type Line } from '../../session/record/line.ts';
import type { Session } from '../../session/resume/session.ts';
import { type Node, pathTo } from '../../session/resume/tree.ts';
import { BOTH_CLIENTS, type Check, error } from '../check.ts';

const MARKER = /^(<{7}|={7}|\|{7}|>{7})( .*)?$/;
const LONGEST_MARKER_BYTES = 1000;

const isMarker = (line: Line) =>
  line.flaws & Flaw.broken && line.bytes < LONGEST_MARKER_BYTES && MARKER.test(line.text);

/** The last line of each side of each conflict, and of the file. */
function endsOf(session: Session, markers: ReadonlySet<Line>): Node[] {
  const ends: Node[] = [];
  let last: Node | undefined;
  for (const line of session.lines) {
    if (markers.has(line) && last) ends.push(last);
    else if (line.isLink && line.type !== 'progress' && session.isMain(line)) last = session.nodeOf(line);
  }
  return [...ends, ...(last ? [last] : [])];
}

export const conflictMarkers: Check = {
  id: 'conflict-markers',
  phase: 'lines',
  summary: 'The file holds no unresolved merge.',
  cause:
    'The session went on on two machines, and git or a sync tool kept both versions between `<<<<<<<` and `>>>>>>>`. The client sends only the side that comes last.',
  repair: 'Removes the markers, and sends both sides, turn by turn in the order of time.',
  clients: BOTH_CLIENTS,
  *find(session) {
    const markers = session.lines.filter(isMarker);
    if (!markers.length) return;
    const ends = endsOf(session, new Set(markers));
    const live = new Set(pathTo(ends.at(-1)));
    const isForked = ends.some((end) => !live.has(end));
    yield error(markers[0], `merge conflict markers${isForked ? ', between two versions of the conversation' : ''}`, {
      action: isForked ? 'remove them, and send both sides in the order of time' : 'remove them',
      apply(draft) {
        draft.release(markers, 'their labels are no part of the conversation');
        for (const line of markers) draft.replace(line, []);
        if (isForked) joinBranches(draft, ends);
      },
    });
  },
};
