// The second thread of `operations/share-out.ts`.

import { parentPort, workerData } from 'node:worker_threads';
import { optimiseOnlyHotCode } from './commands/optimising.ts';
import type { Work } from './operations/share-out.ts';

const JOBS = {
  checkup: async () => (await import('./operations/checkup.ts')).examiner,
  import: async () => (await import('./operations/import/rehearsal.ts')).rehearser,
};

async function serve({ name, settings }: { name: keyof typeof JOBS; settings: unknown[] }) {
  optimiseOnlyHotCode('twoThreads');
  const work: Work<unknown, unknown> = Reflect.apply(await JOBS[name](), undefined, settings);
  let queue = Promise.resolve();
  parentPort?.on('message', (task) => {
    queue = queue.then(async () => parentPort?.postMessage(await work(task).catch(() => undefined)));
  });
  parentPort?.postMessage(undefined);
}

void serve(workerData);
