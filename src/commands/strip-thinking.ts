import { stripThinking } from '../operations/strip-thinking.ts';
import { IDLE } from '../report/phrases.ts';
import { changeFiles } from './change-files.ts';
import type { Args, ExitStatus } from './definitions.ts';

export const run = (args: Args<'stripThinking'>): Promise<ExitStatus> =>
  changeFiles(args, {
    command: 'strip-thinking',
    run: (file, options) => stripThinking(file, { ...options, flattenedOnly: args.flattenedOnly }),
    idle: IDLE.stripThinking,
  });
