import { expect, test } from 'vitest';
import { brokenSession, cdce, cdceJson, home, install, read, write } from '../support/harness.js';

test('help, completion, and suggestions for typos', () => {
  expect(cdce([])).toMatchObject({ status: 0, stdout: expect.stringContaining('cdce strip-thinking') });
  for (const command of [
    'doctor',
    'fix',
    'find',
    'show',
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

test.each(['fxi', 'fixx', 'fox', 'trm', 'mv', 'udno', 'covert', 'gaurd', 'strip'])(
  '%s is steered to no command that writes',
  (typo) => {
    const { status, stderr } = cdce([typo, 'x']);
    expect([status, stderr]).toEqual([2, `cdce: there is no command "${typo}" (see \`cdce --help\`)\n`]);
  },
);

test('a word for a command that reads is steered to it, and a bare --version on convert is explained', () => {
  expect(['fin', 'search', 'shwo'].map((word) => /Did you mean (\w+)/.exec(cdce([word]).stderr)?.[1])).toEqual([
    'find',
    'find',
    'show',
  ]);
  expect(cdce(['convert', '--version'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('`cdce --version`'),
  });
});

test('completion runs no command', () => {
  const s = brokenSession();
  const file = install(s);
  expect([cdce(['--get-yargs-completions', 'cdce', 'fix', file, '--dr']).stdout, read(file)]).toEqual([
    expect.stringContaining('--dry-run'),
    String(s.bytes),
  ]);
});

test('a lone dash and the words after -- are arguments, in their order, and the last of a repeated option wins', () => {
  const names = ['a', '-', '007', '--b'];
  const input = brokenSession().bytes;
  for (const name of names) if (name !== '-') write(home(name), input);
  expect(
    JSON.parse(cdce(['doctor', 'a', '-', '--json', '--', '007', '--b'], { input }).stdout).files.map(
      (file) => file.path,
    ),
  ).toEqual(names);
  expect([cdce(['trim', '--', '--b']).status, cdce(['trim', 'a', '--', '--b']).status]).toEqual([1, 2]);
  expect(cdceJson(['fix', 'a', '--out', 'x', '--out', 'y']).files[0].written).toBe('y');
});

test.each([
  'doctor nope --json',
  'doctor nope --format json',
  'fix --json --strct',
  'strip-thinking --json',
  'trim --json',
  'find --since never --json',
  'show nope --json',
  'fix - --json',
  'fxi --json',
  'undo nope --json',
  'move nope --cwd . --json',
  'convert nope.json --json',
  'grab --session-id nope --json',
  'explain zzzzzzzzzzzz --json',
])('%s prints its failure as JSON', (line) => {
  const { status, stdout, stderr } = cdce(line.split(' '));
  expect([status, `cdce: ${JSON.parse(stdout).failure}\n`]).toEqual([2, stderr]);
});

test.each(['doctor --all', 'find timer'])('%s loads neither zod nor the write path', (line) => {
  const spy = write(
    home('spy.cjs'),
    `const fs = require('node:fs'), { readFileSync } = fs;
    fs.readFileSync = (file, ...rest) => (process._rawDebug(file), readFileSync(file, ...rest));`,
  );
  install(brokenSession());
  const { stderr } = cdce(line.split(' '), { node: ['--require', spy] });
  expect(stderr).toContain('chunks/read-');
  expect(stderr).not.toMatch(/chunks.(write|convert|schemas|html|diff|preset)[-.]/);
});
