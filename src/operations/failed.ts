import type { Diagnosis } from '../api.ts';
import { describeFailure } from '../store/failure.ts';
import { ownerByPath, stemOf } from '../store/layout.ts';

/** The report on a file that could not be read or written. */
export const failedOn = (path: string, error: unknown): Diagnosis => ({
  path,
  id: stemOf(path),
  subagentOf: ownerByPath(path),
  bytes: 0,
  verdict: 'unreadable',
  findings: [],
  failure: describeFailure(error, path),
});
