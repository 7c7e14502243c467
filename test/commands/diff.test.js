import { expect, test } from 'vitest';
import { repair, trim } from '../../src/index.ts';
import { brokenSession, cdce, fixturesIn, install, read, session } from '../support/harness.js';
import { overlongSession } from '../support/long-session.js';
import { tagsIn, text, thought } from '../support/session-builder.js';

test('fix shows the messages that come back and the field that changes, in colour', () => {
  const s = brokenSession();
  const file = install(s);
  const { stdout } = cdce(['fix', file, '--diff', '--dry-run']);
  expect(stdout).toMatch(/6 messages come back\n {2}\+ line 2 {2}you +Prompt say-001\n.*\[Read\] beds.txt\n/);
  expect(stdout).toContain(`parentUuid\n      - ${s.lines[8].parentUuid}\n      + ${s.lines[7].uuid} (line 8)\n`);
  expect(read(file)).toBe(String(s.bytes));
  const env = { ...process.env, FORCE_COLOR: '1', NO_COLOR: '' };
  expect(cdce(['fix', file, '--diff'], { env }).stdout).toContain('\u001b[32m  + line 2');
  expect(cdce(['fix', file, '--diff', '--redact']).status).toBe(2);
});

test('strip-thinking shows the text that goes', () => {
  const file = install(
    session('thinks', (s) => [s.ask(), s.reply([thought(), text('<thinking>Hm.</thinking>\nWater it.')])]),
  );
  const { stdout } = cdce(['strip-thinking', file, '--diff']);
  expect(stdout).toMatch(/1 line is removed\n.*\[thinking\] Let me see\./);
  expect(stdout).toMatch(/content\[0\]\.text\n +- <thinking>Hm\.<\/thinking>\n +- Water it\.\n +\+ Water it\.\n/);
});

test('trim names what is no longer sent, and not what it copies', async () => {
  const file = install(overlongSession());
  const { diff } = await trim(file, { maxTokens: '50%', diff: true });
  expect(diff.filter(({ kind, role }) => kind !== 'added' && role === 'user')).toEqual([]);
  expect(diff.filter(({ kind }) => kind === 'back')).toEqual([]);
  expect(diff.filter(({ kind }) => kind === 'changed' || kind === 'gone').length).toBeGreaterThan(0);
});

test('a chosen branch comes back, and the other goes', async () => {
  let tip;
  const s = session('forked', (s) => {
    s.turn();
    tip = s.rewound()[1];
    s.turn();
  });
  const { diff } = await repair(s.bytes, { leaf: tip.uuid, diff: true });
  const tags = (wanted) => tagsIn(diff.filter(({ kind }) => kind === wanted));
  expect([tags('back'), tags('gone')]).toEqual([
    ['say-003', 'say-004'],
    ['say-005', 'say-006'],
  ]);
});

test('every repair that changes what a record holds has a diff', async () => {
  for (const { name, bytes } of fixturesIn('damaged').filter(({ name }) => !/^(encoding|line-order)/.test(name))) {
    const { changes, diff } = await repair(bytes, { diff: true });
    expect([name, diff.length > 0]).toEqual([name, changes.length > 0]);
  }
});
