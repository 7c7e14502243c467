import { selectChecks } from '../checks/plan.ts';
import { repair } from '../operations/fix.ts';
import { IDLE } from '../report/phrases.ts';
import { changeFiles } from './change-files.ts';
import type { Args, ExitStatus } from './definitions.ts';

/** A short id has eight characters, which may all be digits. */
const isLineList = (word: string) => /^\d{1,7}(,\d{1,7})*$/.test(word);

/** The words around --drop-media are its lines or the session, in any order. */
function splitLines({ targets = [], dropMedia }: Args<'fix'>) {
  if (!dropMedia) return { targets, dropMedia };
  const words = [...targets, ...dropMedia];
  const lines = dropMedia.length || targets.length > 1 ? words.filter(isLineList) : [];
  return {
    targets: words.filter((word) => !lines.includes(word)),
    dropMedia: lines.length ? lines.flatMap((list) => list.split(',')).map(Number) : true,
  };
}

export function run(args: Args<'fix'>): Promise<ExitStatus> {
  const { strict, only, ignore, leaf, join, parent } = args;
  selectChecks(args);
  const { targets, dropMedia } = splitLines(args);
  return changeFiles(
    { ...args, targets },
    {
      command: 'fix',
      run: (file, options) => repair(file, { ...options, strict, only, ignore, leaf, join, parent, dropMedia }),
      idle: IDLE.fix,
      needsOne:
        (leaf && '--leaf') ||
        (join && '--join') ||
        (parent && '--parent') ||
        (Array.isArray(dropMedia) ? '--drop-media with lines' : undefined),
    },
  );
}
