import { expect, test } from 'vitest';
import { brokenSession, cdce, home, install, read, sentTags, write } from '../support/harness.js';

/** Runs `fix` while the first renames onto the session fail, as under a virus scanner on Windows. */
function fixWhileHeld(file, onFailure = '') {
  const scanner = write(
    home('scanner.cjs'),
    `const fs = require('node:fs'), { renameSync } = fs;
    let held = 5;
    fs.renameSync = (from, to) => {
      if (!to.endsWith('.jsonl') || held-- <= 0) return renameSync(from, to);
      ${onFailure};
      throw Object.assign(new Error('operation not permitted'), { code: 'EPERM', syscall: 'rename' });
    };`,
  );
  return cdce(['fix', file], { node: ['--require', scanner] });
}

test('a rename that fails for a moment is tried again', () => {
  const broken = brokenSession();
  const file = install(broken);
  expect(fixWhileHeld(file).status).toBe(0);
  expect(sentTags(read(file))).toEqual(broken.expected);
});

test('what is written to the file between two tries is not replaced', () => {
  const broken = brokenSession();
  const file = install(broken);
  const line = '{"type":"mode"}\n';
  expect(fixWhileHeld(file, `fs.appendFileSync(to, ${JSON.stringify(line)})`).status).toBe(2);
  expect(read(file)).toBe(broken.bytes + line);
});
