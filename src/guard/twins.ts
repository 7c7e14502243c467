// Once a copy is taken up, one conversation has two ids, and the user may come back by either.

import { deliver } from '../operations/deliver.ts';
import { withSession } from '../operations/input.ts';
import { remedyFor } from '../operations/remedy.ts';
import { serialize } from '../session/file/serialize.ts';
import type { Line } from '../session/record/line.ts';
import type { Session } from '../session/resume/session.ts';
import { stemOf } from '../store/layout.ts';
import type { State } from './state.ts';

/** Not the commands that the client records, such as the `/resume` that left a session. */
const isSaid = (line: Line) =>
  line.isCounted && (line.isRealReply || (line.isTyped && !/^\s*<(local-)?command-/.test(line.blocks[0]?.lead ?? '')));

const lacks = ({ byUuid }: Session, { uuid, copyOf }: Line) => !byUuid.has(uuid ?? '') && !byUuid.has(copyOf ?? '');

/** How many messages `ahead` has beyond `behind`. None unless it holds all that was said there. */
function leadOver(behind: Session, ahead: Session): number {
  if (behind.nodes.some(({ line }) => isSaid(line) && lacks(ahead, line))) return 0;
  return ahead.sent.filter((line) => isSaid(line) && lacks(behind, line)).length;
}

/** By how many messages a session's twin, once repaired, goes further. */
export const leadOf = (twin: string, file: string, state: State) =>
  withSession(twin, true, state, (ahead) =>
    withSession(file, true, state, async ({ session }) => {
      // The client drops what is typed while this runs, and a repair can be slow.
      if (!ahead.session.nodes.some(({ line }) => isSaid(line) && lacks(session, line))) return 0;
      const { whole } = await remedyFor(ahead, { loading: state.due.get(stemOf(twin))?.loading });
      return leadOver(session, whole);
    }),
  );

/** Gives the original what was said in its copy, unless it has gone on by itself. */
export function bringForward(original: string, copy: string, state: State): Promise<void> {
  const options = { configDir: state.configDir, keepsTime: true };
  return withSession(copy, true, options, (ahead) =>
    withSession(original, true, options, async ({ session, file }) => {
      if (!leadOver(session, ahead.session)) return;
      const backup = await deliver('guard', options, (delivery) =>
        delivery.session(original, serialize(ahead.session), { replaces: file }),
      );
      state.log({ kind: 'updated', path: original, message: `with what was said in ${ahead.subject.id}`, backup });
    }),
  );
}
