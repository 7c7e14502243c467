import type { Diagnosis } from '../api.ts';
import type { CheckOptions } from '../checks/plan.ts';
import type { Filing } from '../session/file/filing.ts';
import { FileCache } from '../store/cache.ts';
import { filingReader } from '../store/filing.ts';
import { withFile } from '../store/open-file.ts';
import { diagnose } from './diagnose.ts';
import type { Input } from './input.ts';

/** Diagnoses many files under the same options, and spares those that are as an earlier run found them. */
export function checkup(configDir: string, options: CheckOptions = {}) {
  const readFiling = filingReader(configDir);
  const cache = new FileCache<Diagnosis>(configDir, JSON.stringify(options));
  const cached = (path: string) =>
    withFile(path, async (file) => {
      const afresh = (filing: Filing) => diagnose(path, { ...options, readFiling: async () => filing });
      return { ...(await cache.valueFor(file, await readFiling(file), afresh)), path };
    });
  return {
    diagnose: (input: Input) => (typeof input === 'string' ? cached(input) : diagnose(input, options)),
    /** Stores the results for the next run. */
    end: () => cache.save(),
  };
}
