import { labelOf } from '../../session/resume/title.ts';
import { type Check, note } from '../check.ts';

export const missingFolder: Check = {
  id: 'missing-folder',
  phase: 'metadata',
  summary: 'The folder that the session is filed under still exists.',
  cause:
    'The project was renamed, moved or deleted, a worktree was removed, or the config folder came from another machine. The client lists a session only in its own folder, and goes by the real path, so a symbolic link in the old place does not help. The file itself is sound, which makes this a note.',
  repair:
    "`cdce move OLD_FOLDER --cwd NEW_FOLDER` gives the project to its new folder, or a worktree's sessions to their repository. `doctor` prints the command.",
  clients: '2.1.114 cannot resume the session. From 2.1.223, `claude -r ID` still finds it.',
  *find(session, { filing }) {
    if (!filing?.isInProject || session.isSubagent || !session.leaf) return;
    const folder = filing.lostFolder(labelOf(session).folders);
    if (!folder) return;
    const real = filing.linkedTo(folder);
    const state = real ? `now leads to ${real} by a symbolic link` : 'is gone';
    yield {
      ...note(undefined, `its folder ${folder} ${state}, so the client lists it nowhere`),
      next: 'move TARGET --cwd NEW_FOLDER',
    };
  },
};
