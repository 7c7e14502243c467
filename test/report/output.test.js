import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { resumeCommand } from '../../src/report/commands.ts';
import { shellWord } from '../../src/report/inert.ts';
import { currentShell } from '../../src/report/shell.ts';
import { brokenSession, cdce, home, install, isPosix, session, start, write } from '../support/harness.js';

const titled = (title) => session(title, (s) => [s.turn(), s.meta('custom-title', { customTitle: title })]);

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

  test.each([
    [{}, 'linux', "cd '/a [b]/$c' && claude -r id"],
    [{ SHELL: '/usr/bin/bash' }, 'win32', "cd '/a [b]/$c' && claude -r id"],
    [{}, 'win32', "cd -LiteralPath '/a [b]/$c'; if ($?) { claude -r id }"],
    [
      { PROMPT: '$P$G', PSModulePath: 'C:\\Users\\me\\Documents\\WindowsPowerShell\\Modules' },
      'win32',
      "cd -LiteralPath '/a [b]/$c'; if ($?) { claude -r id }",
    ],
    [{ PROMPT: '$P$G' }, 'win32', 'cd /d "/a [b]/$c" && claude -r id'],
  ])('with %j on %s, the resume command suits the shell', (env, platform, command) =>
    expect(resumeCommand('id', '/a [b]/$c', currentShell(env, platform))).toBe(command),
  );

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
});
