import { selectChecks } from '../checks/plan.ts';
import { repair } from '../operations/fix.ts';
import { IDLE } from '../report/phrases.ts';
import { changeFiles } from './change-files.ts';
import type { Args, ExitStatus } from './definitions.ts';

export function run(args: Args<'fix'>): Promise<ExitStatus> {
  const { strict, only, ignore, leaf } = args;
  selectChecks(args);
  return changeFiles(args, {
    command: 'fix',
    run: (file, options) => repair(file, { ...options, strict, only, ignore, leaf }),
    idle: IDLE.fix,
    needsOne: leaf && '--leaf',
  });
}
