import fs from 'node:fs';
import { expect, test } from 'vitest';
import { snapshot } from '../support/crashes.js';
import { brokenSession, cdce, cdceJson, configDir, install } from '../support/harness.js';
import { family } from '../support/projects.js';

test('--list with no target shows the recent changes, those of deleted sessions too', () => {
  expect([cdceJson(['undo', '--list']), cdce(['undo']).status, fs.existsSync(configDir())]).toEqual([
    { backups: [] },
    2,
    false,
  ]);
  const [gone, kept] = [family(), brokenSession()];
  const file = install(kept);
  cdce(['fix', gone.id]);
  cdce(['strip-thinking', file]);
  fs.rmSync(gone.file);
  expect(cdceJson(['undo', '--list']).backups).toMatchObject([
    { command: 'strip-thinking', sessions: [file], bytes: kept.bytes.length },
    { command: 'fix', sessions: [gone.file] },
  ]);
  expect(cdce(['undo', '--list']).stdout).toMatch(new RegExp(`${kept.id}  Broken timer\n.*${gone.id}  \\(deleted`));
});

test('--dry-run says what would be taken back, and from when, and touches nothing', () => {
  const { id, file, agent } = family();
  cdce(['fix', id]);
  const [before, [{ time }]] = [snapshot(configDir()), cdceJson(['undo', id, '--list']).backups];
  expect(cdce(['undo', id, '--dry-run']).stdout).toContain(
    `Would take back \`fix\` of ${time.slice(0, 10)} ${time.slice(11, 19)} UTC: ${file}\n  ${agent}\n  ${file}\n`,
  );
  const foreseen = cdceJson(['undo', id, '--dry-run']);
  expect([foreseen, snapshot(configDir())]).toMatchObject([{ path: file, command: 'fix', time, keptBytes: 0 }, before]);
  expect(cdceJson(['undo', id])).toEqual(foreseen);
});
