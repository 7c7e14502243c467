import type { Filing } from '../../session/file/filing.ts';
import { transcriptNamedBy } from '../../session/record/trim-mark.ts';
import type { Session } from '../../session/resume/session.ts';
import { type Check, note } from '../check.ts';

export function hasLostTrimmedFiles({ path }: Session, filing: Filing | undefined): boolean {
  const summary = path[1]?.line;
  const transcript = summary?.isSummary ? transcriptNamedBy(summary.peek()) : undefined;
  return Boolean(transcript && filing?.isMissing(transcript));
}

export const trimmedFiles: Check = {
  id: 'trimmed-files',
  phase: 'metadata',
  summary: 'The files that a trimmed session points to are there.',
  cause:
    "The session's file was copied without its folder, or the folder was deleted. The model can then no longer look up what a trim took out.",
  repair: '`cdce trim` writes them again, from the history in the file.',
  clients: 'All versions resume the session.',
  *find(session, { filing }) {
    if (!hasLostTrimmedFiles(session, filing)) return;
    yield {
      ...note(session.path[1]?.line, 'the transcript and the files that its stubs name are gone'),
      next: 'trim TARGET',
    };
  },
};
