import type { Diagnosis } from '../api.ts';
import type { CheckOptions } from '../checks/plan.ts';
import { type Entry, entryFor, FileCache } from '../store/cache.ts';
import { type FilingReader, filingReader } from '../store/filing.ts';
import { once } from '../store/once.ts';
import { statsOf, withFile } from '../store/open-file.ts';
import { diagnose } from './diagnose.ts';
import type { Input } from './input.ts';
import { shareOut } from './share-out.ts';

/** Diagnoses a file afresh, and notes what the verdict depends on. */
export const examiner =
  (configDir: string, options: CheckOptions, readFiling: FilingReader = filingReader(configDir)) =>
  (path: string): Promise<Entry<Diagnosis>> =>
    withFile(path, async (file) =>
      entryFor(file, await readFiling(file), (filing) =>
        diagnose(file, { ...options, readFiling: async () => filing }),
      ),
    );

/** What two threads could share of these files: the largest keeps one of them busy anyway. */
function bytesBesidesLargest(files: readonly string[]): number {
  const sizes = files.map((file) => statsOf(file)?.size ?? 0).sort((a, b) => a - b);
  return sizes.slice(0, -1).reduce((sum, size) => sum + size, 0);
}

/**
 * Diagnoses many files under the same options, and spares those that are as an earlier run found them. The `expected`
 * files are worked on ahead, in their order.
 */
export function checkup(configDir: string, options: CheckOptions = {}, expected: readonly string[] = []) {
  const readFiling = filingReader(configDir);
  const cache = new FileCache<Diagnosis>(configDir, JSON.stringify(options));
  const examine = examiner(configDir, options, readFiling);
  const mayKnow = once((file) => cache.mayKnow(file));
  const due = new Set(expected.filter((file) => !mayKnow(file)));
  const bytes = bytesBesidesLargest([...due]);
  const ahead = shareOut([...due], {
    name: 'checkup',
    settings: [configDir, options],
    work: examine,
    bytesInAll: () => bytes,
    taskOf: (file) => file,
  });

  async function examinedAhead(path: string): Promise<Entry<Diagnosis> | undefined> {
    while (due.has(path)) {
      const [file = path, entry] = (await ahead.next()).value ?? [];
      due.delete(file);
      if (file === path) return entry;
    }
    return undefined;
  }

  async function diagnoseFile(path: string): Promise<Diagnosis> {
    const known = mayKnow(path) && (await withFile(path, async (file) => cache.valueFor(file, await readFiling(file))));
    return { ...(known || cache.keep(path, (await examinedAhead(path)) ?? (await examine(path)))), path };
  }

  return {
    diagnose: (input: Input) => (typeof input === 'string' ? diagnoseFile(input) : diagnose(input, options)),
    /** Stores the results for the next run. */
    end() {
      void ahead.return(undefined);
      cache.save();
    },
  };
}
