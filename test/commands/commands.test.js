import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { shellWord } from '../../src/report/inert.ts';
import {
  brokenSession,
  cdce,
  cdceJson,
  configDir,
  filesUnder,
  fixture,
  folder,
  home,
  install,
  isPosix,
  read,
  sentTags,
  session,
  start,
  write,
} from '../support/harness.js';

const titled = (title) => session(title, (s) => [s.turn(), s.meta('custom-title', { customTitle: title })]);

test('doctor names the fault and the next command, which repairs it; undo takes it back', () => {
  const s = brokenSession();
  const file = install(s);
  const report = cdce(['doctor', 'broken timer']);
  expect([report.status, report.stdout]).toEqual([
    1,
    expect.stringMatching(/error +parent-chain +line 9 .*forget 6 of 8 messages/),
  ]);
  const next = /cdce (.*)\n$/.exec(report.stdout)[1].split(' ');
  expect(cdce([...next, '--dry-run']).stdout).toContain('link it to line 8');
  expect(read(file)).toBe(String(s.bytes));
  expect(cdce(next)).toMatchObject({ status: 0, stdout: expect.stringContaining('now sends 8 messages (before: 2)') });
  expect(cdce(['doctor', file])).toMatchObject({ status: 0, stdout: expect.stringContaining(`claude -r ${s.id}`) });
  expect(cdce(['undo', s.id]).status).toBe(0);
  expect(read(file)).toBe(String(s.bytes));
  expect(cdce(['undo', s.id])).toMatchObject({ status: 2, stderr: expect.stringContaining('nothing to undo') });
});

test('--out leaves the original, and overwrites nothing', () => {
  const s = brokenSession();
  const file = install(s);
  expect(cdce(['fix', file, '--out', 'fixed.jsonl']).status).toBe(0);
  expect([read(file), sentTags(read(home('fixed.jsonl')))]).toEqual([String(s.bytes), s.expected]);
  expect([cdce(['fix', file, '--out', write(home('notes'), 'mine')]).status, read(home('notes'))]).toEqual([2, 'mine']);
});

describe('targets', () => {
  test("no target is this folder's project, --all is every project, and the worst comes first", () => {
    install(titled('Fine here'), folder('here'));
    const broken = brokenSession();
    const file = install(broken, home('there'));
    write(
      file.replace('.jsonl', '/subagents/agent-a.jsonl'),
      session('agent', (s) => s.turn(), { isSidechain: true }).bytes,
    );
    expect(cdceJson(['doctor'], { cwd: home('here') }).files.map(({ title }) => title)).toEqual(['Fine here']);
    expect(cdce(['doctor', '--all']).stdout).toMatch(
      /^\w{8} +Broken timer \(\+1 subagent\) +garden .*1 error\n.*parent-chain.*\n.*Fine here.*ok\n\n2 sessions/,
    );
    expect(
      cdceJson(['fix', '--all'])
        .files.filter(({ written }) => written)
        .map(({ id }) => id),
    ).toEqual([broken.id]);
  });

  test('an ambiguous or unknown target lists the candidates, and a write never goes by part of a title', () => {
    for (const title of ['Checkout flow', 'Checkout tests']) install(titled(title));
    expect(cdce(['doctor', 'checkout'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/matches 2 sessions.*\n.*Checkout.*\n.*Checkout/),
    });
    expect(cdce(['doctor', 'chekout flw'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/Near matches:\n.*Checkout flow/),
    });
    expect([cdce(['doctor', 'flow']).status, cdce(['fix', 'flow']).status, cdce(['fix']).status]).toEqual([0, 2, 2]);
  });

  test('one unreadable file does not stop the rest, and an empty one in a project is normal', () => {
    const file = install(titled('Fine'));
    write(path.join(path.dirname(file), 'empty.jsonl'), '');
    expect(cdce(['doctor', '--all']).status).toBe(0);
    write(path.join(path.dirname(file), 'binary.jsonl'), Buffer.of(1, 2, 3));
    expect(cdce(['doctor', '--all'])).toMatchObject({
      status: 2,
      stdout: expect.stringContaining('Fine'),
      stderr: expect.stringContaining('binary file'),
    });
  });

  test('a note names the sessions that cleanup deletes within a week', () => {
    const old = new Date(Date.now() - 26 * 86_400_000);
    fs.utimesSync(install(titled('Old one')), old, old);
    install(titled('New one'));
    expect(cdce(['doctor', '--all']).stdout).toMatch(/deletes 1 session.*cleanupPeriodDays.*\n.*Old one/);
    write(path.join(configDir(), 'settings.json'), { cleanupPeriodDays: 365 });
    expect(cdce(['doctor', '--all']).stdout).not.toContain('cleanup');
  });

  test("a session's own logs are passed over, but a folder above the target may have any name", () => {
    const file = write(home('memory/sessions/a.jsonl'), brokenSession().bytes);
    write(home('memory/sessions/a/tool-results/log.jsonl'), '{"level":"info"}\n');
    expect(cdceJson(['doctor', home('memory/sessions')]).files.map((report) => report.path)).toEqual([file]);
  });

  test('odd file names work, after -- too', () => {
    for (const name of ['-x.jsonl', '007', "it's 庭.jsonl"]) {
      write(home(name), brokenSession().bytes);
      expect(cdce(['fix', '--', name]).status).toBe(0);
    }
  });
});

describe('bad input gets one message, exit 2, and no write', () => {
  const chat = read(fixture('chats/full/conversation.json'));
  const lines = String(brokenSession().bytes);
  test.each([
    ['fix', undefined, 'no such file'],
    ['fix', '', 'empty'],
    ['fix', Buffer.of(0x89, 1, 2, 0), 'binary'],
    ['fix', 'Dear diary\n', 'not a Claude Code session'],
    ['fix', '{"level":"info"}\n', 'not a Claude Code session'],
    ['fix', '{\n  "pid": 1,\n  "sessionId": "a"\n}\n', 'not a Claude Code session'],
    ['fix', '{"type":"user","message":{"content":"a log"},"session_id":"a"}\n', 'not a Claude Code session'],
    ['fix', Buffer.alloc(500), 'only NUL bytes'],
    ['fix', chat.replace('"query"', '"sessionId"'), 'cdce convert'],
    ['fix', lines.split('\n')[1].slice(0, 80), 'cut off'],
    ['fix', Buffer.from(`\ufeff${lines}`, 'utf16le'), 'UTF-16'],
    ['doctor', chat, 'cdce convert'],
    ['convert', undefined, 'no such file'],
    ['convert', '', 'empty'],
    ['convert', Buffer.of(0x89, 1, 2, 0), 'binary'],
    ['convert', chat.slice(0, 900), 'cut off'],
    ['convert', `[${chat},${chat.slice(0, 900)}`, 'cut off'],
    ['convert', lines, 'cdce doctor'],
    ['convert', '{"uuid":"a","chat_messages":[]}', 'no messages'],
    ['convert', '<!DOCTYPE html>', 'login page'],
    ['convert', 'PK\x03\x04 cut', 'zip file is damaged'],
  ])('%s, case %#: %3$s', (command, content, cause) => {
    if (content !== undefined) write(home('input.jsonl'), content);
    const { status, stdout, stderr } = cdce([command, 'input.jsonl', ...(command === 'convert' ? ['--all'] : [])]);
    expect([status, stdout, stderr]).toEqual([2, '', expect.stringMatching(new RegExp(`^cdce: .*${cause}.*\n$`))]);
    expect(filesUnder(home()).filter((name) => name !== 'input.jsonl')).toEqual([]);
  });
});

describe('output', () => {
  const HOSTILE = '::error::x\u001b[2J\n::stop-commands::y \u009b\u202e ##[group]';

  test('--format github annotates file and line; --only and --ignore choose checks', () => {
    write(home('a,b.jsonl'), brokenSession().bytes);
    expect(
      cdce(['doctor', 'a,b.jsonl', '--format', 'github'], { env: { ...process.env, GITHUB_WORKSPACE: home() } }).stdout,
    ).toMatch(/^::error file=a%2Cb.jsonl,line=9,title=parent-chain::parent /);
    const statusWith = (...flags) => cdce(['doctor', ...flags, 'a,b.jsonl']).status;
    expect([
      statusWith('--only', 'slug,timestamps'),
      statusWith('--ignore', 'parent-chain'),
      statusWith('--only', 'parent-chain'),
      statusWith('--only', 'nope'),
    ]).toEqual([0, 0, 1, 2]);
  });

  test('text from a session stays inert everywhere', () => {
    install(
      session(
        'hostile',
        (s) => [
          s.meta('custom-title', { customTitle: HOSTILE }),
          s.ask(HOSTILE),
          s.rewound(),
          s.toolTurn({}, { [HOSTILE]: 1 }),
        ],
        { cwd: `/${HOSTILE}` },
      ),
    );
    install(titled('Other'));
    for (const args of [
      ['doctor', '--all'],
      ['doctor', 'error'],
      ['doctor', '--all', '--json'],
      ['doctor', 'eror::x'],
      ['fix', '--all'],
    ]) {
      const { stdout, stderr } = cdce(args);
      expect([...(stdout + stderr)].filter((character) => '\u001b\u009b\u202e'.includes(character))).toEqual([]);
      expect(stdout + stderr).not.toMatch(/^\s*::|##\[/m);
    }
  });

  test.runIf(isPosix)('a printed argument means the same to the shell', () => {
    for (const word of ["it's $(x) `y`", HOSTILE, 'a::b', '庭 *'])
      expect(execFileSync('bash', ['-c', `printf %s ${shellWord(word)}`], { encoding: 'utf8' })).toBe(word);
  });

  test('--redact leaves no conversation text', () => {
    const file = install(session('private', (s) => [s.turn(), s.rewound(), s.turn()]));
    expect(cdce(['doctor', file, '--json']).stdout).toContain('say-');
    expect(cdce(['doctor', file, '--json', '--redact']).stdout).not.toContain('say-');
  });

  test('NO_COLOR wins, and a closed pipe is quiet', async () => {
    const colored = (env) =>
      cdce(['explain'], { env: { ...process.env, FORCE_COLOR: '1', NO_COLOR: '', ...env } }).stdout.includes('\u001b');
    expect([colored({}), colored({ NO_COLOR: '1' })]).toEqual([true, false]);
    const { child, output, status } = start(['explain']);
    child.stdout.destroy();
    expect([await status, output.stderr]).toEqual([0, '']);
  });

  test('help, completion, and suggestions for typos', () => {
    expect(cdce([])).toMatchObject({ status: 0, stdout: expect.stringContaining('cdce strip-thinking') });
    for (const command of [
      'doctor',
      'fix',
      'strip-thinking',
      'undo',
      'trim',
      'move',
      'convert',
      'grab',
      'relay',
      'explain',
    ])
      expect(cdce([command, '--help']).stdout).toContain('Examples:');
    expect(cdce(['--get-yargs-completions', 'cdce', 'do']).stdout).toContain('doctor');
    expect(cdce(['docter'])).toMatchObject({ status: 2, stderr: expect.stringContaining('Did you mean doctor?') });
    expect(cdce(['doctor', '--strct'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Did you mean --strict?'),
    });
  });
});
