import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, test } from 'vitest';
import { cdce, configDir, filesUnder, home, install, isPosix, ROOT, read, session, write } from '../support/harness.js';

const cache = (...parts) => path.join(configDir(), 'cdce/cache', ...parts);
const large = (stamp) =>
  session(
    'large',
    (s) => {
      s.toolTurn();
      s.meta('novel', { filler: 'beans '.repeat(400_000) });
      s.turn();
    },
    stamp,
  );

/** Runs the doctor, and says whether it read more than the session's two ends. */
function doctor(args = [], options = {}) {
  const spy = write(
    home('spy.cjs'),
    `const fs = require('node:fs'), { readSync } = fs;
    let bytes = 0;
    fs.readSync = (...all) => ((bytes += all[4] >= 0 ? all[3] : 0), readSync(...all));
    process.on('exit', () => process._rawDebug(bytes));`,
  );
  const { stdout, stderr } = cdce(['doctor', file, '--json', ...args], { node: ['--require', spy], ...options });
  const [report] = JSON.parse(stdout).files;
  return { report, checks: report.findings.map(({ check }) => check), hasRead: Number(stderr) > report.bytes / 2 };
}

let file;
let first;
beforeEach(async () => {
  file = install(large());
  const tenDaysAgo = Math.floor(Date.now() / 1000) - 10 * 86_400;
  fs.utimesSync(file, tenDaysAgo, tenDaysAgo);
  await sleep(60);
  first = doctor();
});

test('a second run gives the same report without reading the file, from a private cache', () => {
  expect(first.hasRead).toBe(true);
  expect(doctor()).toEqual({ ...first, hasRead: false });
  const modes = [cache(), cache(filesUnder(cache())[0])].map((each) => fs.statSync(each).mode & 0o777);
  if (isPosix) expect(modes).toEqual([0o700, 0o600]);
});

test('an edit in place, of the same size and with the old time put back, is seen', async () => {
  const { mtime } = fs.statSync(file);
  const { uuid } = large().lines[1];
  fs.writeFileSync(file, read(file).replace(`"uuid":"${uuid}`, `"uuid":"${[...uuid].reverse().join('')}`));
  fs.utimesSync(file, mtime, mtime);
  await sleep(60);
  expect(doctor().checks).toContain('parent-chain');
});

test('other options get their own verdict', () => {
  expect(doctor(['--strict']).checks).toContain('signed-thinking');
  expect(doctor()).toEqual({ ...first, hasRead: false });
});

test('a changed setting is seen', () => {
  write(path.join(configDir(), 'settings.json'), { cleanupPeriodDays: 12 });
  expect([first.checks.includes('retention'), doctor().checks.includes('retention')]).toEqual([false, true]);
});

test('a project folder that appears is seen', async () => {
  file = install(large({ cwd: home('returns') }), home('returns'));
  await sleep(60);
  expect(doctor().checks).toContain('missing-folder');
  fs.mkdirSync(home('returns'));
  expect(doctor().checks).not.toContain('missing-folder');
});

test('a conflict copy that appears beside the file is seen', () => {
  const longer = large();
  longer.turn();
  write(file.replace('.jsonl', '.sync-conflict-20260301.jsonl'), longer.bytes);
  expect(doctor().checks).toContain('conflict-copy');
});

test('another build of cdce checks again', () => {
  fs.cpSync(path.join(ROOT, 'dist'), home('other/dist'), { recursive: true });
  expect(doctor([], { cli: home('other/dist/cli.js') })).toEqual(first);
});

test.each([
  ['cut off', (text) => text.slice(0, 40)],
  ['changed', (text) => text.replace('healthy', 'warning')],
  ['of another shape', () => '{"entries":7}'],
])('a cache that is %s is passed over', (_, spoil) => {
  const stored = cache(filesUnder(cache())[0]);
  write(stored, spoil(read(stored)));
  expect(doctor()).toEqual(first);
});

test('a cache that cannot be written is no failure', () => {
  fs.rmSync(cache(), { recursive: true });
  write(cache(), 'in the way');
  expect(doctor()).toEqual(first);
});
