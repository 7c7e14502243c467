import { moveTargets } from '../operations/move/move.ts';
import { toJson } from '../report/json.ts';
import { moveReport } from '../report/move.ts';
import { print, progressBar } from '../report/terminal.ts';
import { clientPath } from '../store/layout.ts';
import type { Args, ExitStatus } from './definitions.ts';

export async function run({ targets = [], cwd, dryRun = false, json }: Args<'move'>): Promise<ExitStatus> {
  const bar = progressBar('Moving');
  const onProgress = (done: number, total: number) => bar.update(done / total, `${done}/${total}`);
  const result = await moveTargets(targets, { cwd, dryRun, onProgress }).finally(bar.clear);
  print(json ? [toJson(result)] : moveReport(result, clientPath(cwd), dryRun));
  return 0;
}
