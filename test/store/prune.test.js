import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { move, repair } from '../../src/index.ts';
import { backupsOf, prune } from '../../src/operations/history.ts';
import { BACKUP_POLICY } from '../../src/store/prune.ts';
import { brokenSession, cdceJson, configDir, filesUnder, folder, install, read } from '../support/harness.js';
import { family } from '../support/projects.js';

const backupFiles = () => filesUnder(path.join(configDir(), 'cdce')).filter((name) => name.endsWith('.bak'));

test('backups stop growing, and --prune keeps the newest', async () => {
  const { id } = brokenSession();
  for (let round = 0; round < BACKUP_POLICY.count + 2; round++)
    await repair(install(brokenSession('broken', `Round ${round}`)));
  expect(cdceJson(['undo', id, '--prune', '--dry-run']).deleted).toBe(BACKUP_POLICY.count - 1);
  expect(backupFiles()).toHaveLength(BACKUP_POLICY.count);
  expect(cdceJson(['undo', id, '--prune']).deleted).toBe(BACKUP_POLICY.count - 1);
  expect(backupFiles()).toHaveLength(1);
  expect(read(cdceJson(['undo', id, '--list']).backups[0].path)).toContain(`Round ${BACKUP_POLICY.count + 1}`);
});

test('an old backup goes with the next change', async ({ onTestFinished }) => {
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() - (BACKUP_POLICY.days + 1) * 86_400_000);
  onTestFinished(() => clock.mockRestore());
  await repair(install(brokenSession()));
  clock.mockRestore();
  const { backup } = await repair(install(brokenSession()));
  expect(backupFiles().map((name) => path.join(configDir(), 'cdce', name))).toEqual([backup]);
});

test("a move's backups stay while any of its sessions still has it in its history", async () => {
  const files = (await move([family('a').file, family('b').file], { cwd: folder('new') })).map(({ to }) => to);
  const left = [];
  for (const file of files) {
    await repair(file);
    await prune([file], { configDir: configDir() });
    left.push([backupsOf([files[1]], configDir()).map(({ command }) => command), backupFiles().length]);
  }
  expect(left).toEqual([
    [['move'], 5],
    [['fix'], 2],
  ]);
});
