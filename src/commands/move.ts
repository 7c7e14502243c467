import { moveTargets } from '../operations/move.ts';
import { changeRows } from '../report/changes.ts';
import { resumeCommand } from '../report/commands.ts';
import { advice } from '../report/findings.ts';
import { inert, shellWord } from '../report/inert.ts';
import { toJson } from '../report/json.ts';
import { DRY_RUN } from '../report/phrases.ts';
import { print, progressBar } from '../report/terminal.ts';
import { count, preview } from '../session/text/words.ts';
import { realPath } from '../store/layout.ts';
import type { Args, ExitStatus } from './definitions.ts';

export async function run({ targets = [], cwd, dryRun = false, json }: Args<'move'>): Promise<ExitStatus> {
  const bar = progressBar('Moving');
  const onProgress = (done: number, total: number) => bar.update(done / total, `${done}/${total}`);
  const moved = await moveTargets(targets, { cwd, dryRun, onProgress }).finally(bar.clear);
  if (!json)
    print(
      moved.flatMap((one) => [
        `${inert(preview(one.title ?? one.id))}  ${dryRun ? 'would move' : 'moved'} to ${inert(one.to)}`,
        ...changeRows(one.changes, dryRun),
      ]),
    );
  const id = moved.length === 1 ? (moved[0]?.id ?? '') : 'ID';
  if (json) print([toJson({ moved })]);
  else if (!moved.length) print(['Already in that project; nothing was moved.']);
  else if (dryRun) print(['', DRY_RUN]);
  else
    print([
      '',
      `Moved ${count(moved.length, 'session')}; \`cdce undo ${shellWord(moved[0]?.id ?? '')}\` takes ${moved.length > 1 ? 'them all' : 'it'} back.`,
      advice('To resume', resumeCommand(id, realPath(cwd))),
    ]);
  return 0;
}
