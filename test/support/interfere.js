// Loaded with --import into the command under test. At its nth step that changes the disk, something goes wrong.
import fs from 'node:fs';

const { INTERFERE_AT, INTERFERE_WITH, INTERFERE_FILE, INTERFERE_HIT } = process.env;
const { closeSync, openSync, writeSync } = fs;
let steps = 0;

const MISHAPS = {
  SIGKILL: () => process.kill(process.pid, 'SIGKILL'),
  SIGINT: () => process.kill(process.pid, 'SIGINT'),
  append: () => writeSync(openSync(INTERFERE_FILE, 'a'), '{"type":"mode","mode":"said meanwhile"}\n'),
  ENOSPC() {
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC', syscall: 'write' });
  },
};

const watch = (holder, name) => {
  const real = holder[name];
  holder[name] = (...args) => {
    if (++steps === Number(INTERFERE_AT)) {
      closeSync(openSync(INTERFERE_HIT, 'w'));
      MISHAPS[INTERFERE_WITH]();
    }
    return real(...args);
  };
};
for (const name of ['writeFileSync', 'renameSync', 'mkdirSync']) watch(fs, name);
