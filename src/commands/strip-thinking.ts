import { stripThinking } from '../operations/strip-thinking.ts';
import { changeFiles } from './change-files.ts';
import type { Args, ExitStatus } from './definitions.ts';

export const run = (args: Args<'stripThinking'>): Promise<ExitStatus> =>
  changeFiles(args, {
    run: (file, options) => stripThinking(file, { ...options, flattenedOnly: args.flattenedOnly }),
    idle: 'No thinking to remove',
  });
