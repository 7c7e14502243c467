// Preloaded into the command. THREADS=one leaves it one core; THREADS=dying ends its helper after a few answers.
import fs from 'node:fs';
import os from 'node:os';
import threads from 'node:worker_threads';

const { THREADS, ANSWERS_FILE } = process.env;
if (threads.isMainThread) {
  let answers = 0;
  os.availableParallelism = () => (THREADS === 'one' ? 1 : 2);
  process.on('worker', (worker) =>
    worker.on('message', (result) => result && ++answers === 3 && THREADS === 'dying' && worker.terminate()),
  );
  process.on('exit', () => fs.writeFileSync(ANSWERS_FILE, String(answers)));
  // On a busy machine the run could be over before its helper has started.
  const { openSync } = fs;
  fs.openSync = (...args) => {
    if (THREADS !== 'one' && !answers) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    return openSync(...args);
  };
}
