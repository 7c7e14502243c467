import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  brokenSession,
  cdce,
  cdceJson,
  filesUnder,
  folder,
  home,
  install,
  isPosix,
  read,
  session,
  write,
} from '../support/harness.js';

const CUT = { check: 'parent-chain', severity: 'error', line: 9, fixable: true };

test("it writes a copy that doctor finds the fault in, leaves the original, and prints nothing of the user's", () => {
  const s = brokenSession();
  const file = install(s);
  write(path.join(file.replace('.jsonl', ''), 'subagents/agent-a1.jsonl'), session('agent', (a) => a.turn()).bytes);
  const { status, stdout, stderr } = cdce(['anonymize', 'Broken timer', '--out', 'bug.jsonl']);
  expect([status, stderr, read(file)]).toEqual([0, '', String(s.bytes)]);
  expect(stdout).toMatch(
    /to bug\.jsonl.*\n.*1 finding, on the same lines:\n {2}error {2}parent-chain {2}line 9\n.*1 subagent file/,
  );
  expect(stdout + read(home('bug.jsonl'))).not.toMatch(new RegExp(`timer|garden|say-|${s.id.slice(0, 8)}`));
  expect(cdceJson(['doctor', 'bug.jsonl']).files[0].findings).toMatchObject([CUT]);
});

test('--json gives the findings, and those that come from where the original lies', () => {
  const s = brokenSession();
  expect(cdceJson(['anonymize', install({ id: 'misnamed', bytes: s.bytes }), '--out', 'bug.jsonl'])).toEqual({
    written: 'bug.jsonl',
    bytes: s.bytes.length,
    findings: [CUT],
    isFaithful: true,
    lost: [],
    gained: [],
    leftOut: {
      subagents: 0,
      findings: expect.arrayContaining([{ check: 'picker', severity: 'note', line: null, fixable: false }]),
    },
  });
});

test('it reads stdin and writes stdout, with the report on stderr', () => {
  const { stdout, stderr } = cdce(['anonymize', '-', '--out', '-'], { input: brokenSession().bytes });
  expect(stderr).toContain('parent-chain');
  expect(cdceJson(['doctor', '-'], { input: stdout }).files[0].findings).toMatchObject([CUT]);
});

test.each([
  ['is the session itself', (file) => file],
  ['already exists', () => write(home('notes.txt'), 'mine')],
  ['is empty', () => ''],
  ['is a folder', () => folder('reports')],
  ['does not exist', () => home('nowhere', 'bug.jsonl')],
  ...(isPosix ? [['is the session itself', (file) => fs.symlinkSync(file, home('link')) ?? home('link')]] : []),
])('--out is refused where it %s, and nothing is written', (cause, outFor) => {
  const file = install(brokenSession());
  const out = outFor(file);
  const state = () => filesUnder(home()).map((name) => [name, read(home(name))]);
  const before = state();
  const { status, stderr } = cdce(['anonymize', file, '--out', out]);
  expect([status, stderr, state()]).toEqual([2, expect.stringContaining(cause), before]);
});

test.runIf(isPosix)('--out leaves a link that leads nowhere', () => {
  fs.symlinkSync(home('gone'), home('link'));
  expect(cdce(['anonymize', install(brokenSession()), '--out', home('link')]).stderr).toContain('leads nowhere');
  expect([fs.readlinkSync(home('link')), fs.existsSync(home('gone'))]).toEqual([home('gone'), false]);
});

test('it needs --out, and a session', () => {
  expect(cdce(['anonymize', install(brokenSession())]).stderr).toContain('Missing required argument: out');
  expect(cdce(['anonymize', write(home('a.jsonl'), 'notes\n'), '--out', 'bug.jsonl']).stderr).toContain(
    'not a Claude Code session',
  );
  expect(fs.existsSync(home('bug.jsonl'))).toBe(false);
});
