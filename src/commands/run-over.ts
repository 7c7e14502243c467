import type { Diagnosis } from '../api.ts';
import { failedOn } from '../operations/failed.ts';
import { redact } from '../report/json.ts';
import { complain, progressBar } from '../report/terminal.ts';
import type { ExitStatus } from './definitions.ts';

/** Runs over files with a progress bar. One that fails is named on stderr, and does not stop the rest. */
export async function runOver<T extends Diagnosis>(
  files: readonly string[],
  label: string,
  run: (file: string) => Promise<T>,
  isRedacted = false,
): Promise<(T | Diagnosis)[]> {
  const bar = progressBar(label);
  const results: (T | Diagnosis)[] = [];
  for (const file of files) {
    const result = await run(file).catch((error) => failedOn(file, error));
    if (result.failure) {
      bar.clear();
      complain(result.failure, file);
    }
    results.push(isRedacted ? redact(result) : result);
    bar.update(results.length / files.length, `${results.length}/${files.length}`);
  }
  bar.clear();
  return results;
}

export function statusOf(results: readonly Diagnosis[]): ExitStatus {
  if (results.some(({ failure }) => failure)) return 2;
  return results.every(({ verdict }) => verdict === 'healthy') ? 0 : 1;
}
