import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CHECKS } from '../../src/checks/registry.ts';
import { diagnose, repair } from '../../src/index.ts';
import { undo } from '../../src/operations/undo.ts';
import { configDir, filesUnder, fixturesIn, home, sentTags, write } from '../support/harness.js';
import { linesChanged } from '../support/session-builder.js';

const brief = ({ findings }) => findings.map(({ check, severity, line }) => ({ check, severity, line }));
const damaged = fixturesIn('damaged');

describe.each(damaged)('damaged/$name', ({ name, bytes, repaired, findings, sent, changedLines }) => {
  test("gives exactly its findings, its own check's among them", async () => {
    expect(brief(await diagnose(bytes))).toEqual(findings);
    expect(findings.map(({ check }) => check)).toContain(name.split('/')[0]);
  });

  test('becomes its reviewed file, byte for byte', async () => {
    expect(Buffer.from((await repair(bytes)).output).toString('latin1')).toBe(repaired.toString('latin1'));
  });

  test('is repaired once and for all, with nothing else touched, and can be undone', async () => {
    const file = write(home('session.jsonl'), bytes);
    const before = await diagnose(file);
    const result = await repair(file);
    const after = fs.readFileSync(file);
    expect(sentTags(after)).toEqual(sent);
    if (!before.findings.some(({ fixable }) => fixable)) return expect(after).toEqual(bytes);

    expect((await diagnose(file)).verdict).toBe('healthy');
    // No repair causes a fault for another to repair.
    const foreseen = [...findings.map(({ check }) => check), 'signed-thinking', 'stale-usage'];
    expect(result.changes.filter(({ check }) => !foreseen.includes(check))).toEqual([]);
    expect((await repair(file)).changes).toEqual([]);
    expect(fs.readFileSync(file)).toEqual(after);
    expect(linesChanged(bytes, after)).toEqual(changedLines);

    expect(fs.readFileSync(result.backup)).toEqual(bytes);
    await undo([file], { configDir: configDir() });
    expect(fs.readFileSync(file)).toEqual(bytes);
  });
});

test.each([...fixturesIn('healthy'), ...fixturesIn('clean')])(
  '$name passes every check, and is not written',
  async ({ bytes, findings, sent }) => {
    const file = write(home('session.jsonl'), bytes);
    const result = await repair(file);
    expect(result).toMatchObject({ verdict: 'healthy', changes: [] });
    expect(brief(result)).toEqual(findings);
    expect(sentTags(bytes)).toEqual(sent);
    expect(filesUnder(home())).toEqual(['session.jsonl']);
  },
);

test.each(damaged.filter(({ name }) => name.endsWith('in-imported')))(
  '$name passes --strict once repaired',
  async ({ bytes }) => {
    expect((await diagnose((await repair(bytes)).output, { strict: true })).findings).toEqual([]);
  },
);

test.each([...damaged, ...fixturesIn('healthy')].filter(({ name }) => !/^(context-size|no-conversation)/.test(name)))(
  '$name passes --strict after a strict repair, and still sends the same',
  async ({ bytes, sent }) => {
    const { output } = await repair(bytes, { strict: true });
    expect((await diagnose(output, { strict: true })).verdict).toBe('healthy');
    expect(sentTags(output)).toEqual(sent);
  },
);

test('every check has a fixture folder, but for those that need a huge file, an old one, a second one or a fault that no check knows', () => {
  const covered = new Set(damaged.map(({ name }) => name.split('/')[0]));
  expect(CHECKS.map(({ id }) => id).filter((id) => !covered.has(id))).toEqual([
    'conflict-copy',
    'unaccounted',
    'request-size',
    'missing-folder',
    'bulk',
    'retention',
    'trimmed-files',
  ]);
});
