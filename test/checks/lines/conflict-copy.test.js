import { expect, test } from 'vitest';
import { diagnose, repair } from '../../../src/index.ts';
import { install, read, session, write } from '../../support/harness.js';

const short = session('synced', (s) => s.toolTurn());
const long = session('synced', (s) => [s.toolTurn(), s.meta('ai-title', { aiTitle: 'Beds' }), s.toolTurn()]);
const beside = (file, ending, { bytes }) => write(file.replace(/\.jsonl$/, ending), bytes);

test.each([
  '.sync-conflict-20260301-101500-ABCDEFG.jsonl',
  " (laptop's conflicted copy 2026-03-01).jsonl",
  '.jsonl.conflict.20260301-101500',
  ' 2.jsonl',
])('the rest of a session comes back from the copy named ID%s', async (ending) => {
  const file = install(short);
  const copy = beside(file, ending, long);
  expect((await diagnose(file)).findings).toMatchObject([{ check: 'conflict-copy', severity: 'warning' }]);
  await repair(file);
  expect([read(file), read(copy), (await diagnose(file)).findings]).toEqual([
    String(long.bytes),
    String(long.bytes),
    [],
  ]);
});

test('a backup, a shorter copy, or one that went another way changes nothing', async () => {
  const file = install(long);
  beside(
    file,
    '.backup.jsonl',
    session('synced', (s) => [s.toolTurn(), s.toolTurn(), s.turn()]),
  );
  beside(file, ' 2.jsonl', short);
  expect((await diagnose(file)).findings).toEqual([]);
  beside(
    file,
    ' 3.jsonl',
    session('synced', (s) => [s.toolTurn(), Array.from({ length: 20 }, s.newId), s.turn()]),
  );
  expect(await repair(file)).toMatchObject({ changes: [], findings: [{ check: 'conflict-copy', severity: 'note' }] });
});
