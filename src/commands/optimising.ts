import v8 from 'node:v8';

/** How many bytes of a function's code run before V8 optimises it. Its own figure is about 130,000. */
const BUDGETS = { oneThread: 400_000, twoThreads: 2_000_000 };

/**
 * A command runs much code for a short while, and Node 20 spends a third of the processor time on optimising it, which
 * costs most where no core is idle. Later versions have a cheaper compiler, and not this flag. It holds for all
 * threads, and code that is loaded after this cannot use stored bytecode.
 */
export function optimiseOnlyHotCode(on: keyof typeof BUDGETS): void {
  if (process.versions.node.startsWith('20.')) v8.setFlagsFromString(`--interrupt-budget=${BUDGETS[on]}`);
}
