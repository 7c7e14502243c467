import type { Diagnosis } from '../api.ts';
import type { Delivery } from '../operations/deliver.ts';
import { failedOn } from '../operations/failed.ts';
import { redact } from '../report/json.ts';
import { complain, progressBar } from '../report/terminal.ts';
import { bySession } from '../store/find.ts';
import type { ExitStatus } from './definitions.ts';

interface Course<T> {
  label: string;
  run(file: string, delivery?: Delivery): Promise<T>;
  /** Runs `each` as one change. Without it, every file stands alone. */
  together?(each: (delivery: Delivery) => Promise<void>): Promise<void>;
  isRedacted?: boolean | undefined;
}

/** Runs over files with a progress bar. One that fails is named on stderr, and does not stop the other sessions. */
export async function runOver<T extends Diagnosis>(
  files: readonly string[],
  { label, run, together, isRedacted }: Course<T>,
): Promise<(T | Diagnosis)[]> {
  const bar = progressBar(label);
  const results = new Map<string, T | Diagnosis>();
  for (const group of together ? bySession(files) : files.map((file) => [file])) {
    const each = async (delivery?: Delivery) => {
      for (const file of group) results.set(file, await run(file, delivery).catch((error) => failedOn(file, error)));
    };
    await (together?.(each) ?? each()).catch((error) => {
      for (const file of group) if ('written' in (results.get(file) ?? {})) results.set(file, failedOn(file, error));
    });
    for (const file of group) {
      const failure = results.get(file)?.failure;
      if (!failure) continue;
      bar.clear();
      complain(failure, file);
    }
    bar.update(results.size / files.length, `${results.size}/${files.length}`);
  }
  bar.clear();
  return files.flatMap((file) => results.get(file) ?? []).map((result) => (isRedacted ? redact(result) : result));
}

export function statusOf(results: readonly Diagnosis[]): ExitStatus {
  if (results.some(({ failure }) => failure)) return 2;
  return results.every(({ verdict }) => verdict === 'healthy') ? 0 : 1;
}
