import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { move, Refusal, show, trim } from '../../src/index.ts';
import { cdce, cdceJson, fixturesIn, home, install, read, sentTags, session, start } from '../support/harness.js';
import { HOSTILE_LINES, hostileSession } from '../support/hostile.js';
import { overlongSession } from '../support/long-session.js';
import { tagsIn } from '../support/session-builder.js';

const eventful = () =>
  session('eventful', (s) => {
    s.meta('custom-title', { customTitle: 'Eventful' });
    s.toolTurn();
    s.rewound();
    s.ask('<command-name>/water</command-name>\n<command-args>beans</command-args>');
    s.ask('<local-command-stdout>Watered</local-command-stdout>');
    s.compact(() => s.turn());
    s.turn();
    s.turn()[0].parentUuid = s.newId();
  });

test('prints the conversation with calls folded, and marks where things happened', () => {
  install(eventful());
  const rows = cdce(['show', 'eventful'])
    .stdout.replace(/ {2}2026.*/g, '')
    .split('\n')
    .filter(Boolean);
  expect(rows.slice(2)).toEqual([
    ...['User', '  Prompt say-001', 'Claude', '  ▸ Read beds.txt (1 line)', '  Reply say-003'],
    '┳ Rewound branch, 2 messages: Prompt say-004',
    ...['User', '  /water beans', '  ▸ Output Watered'],
    '◆ Compacted by the client: a summary stands for what is above',
    ...['Summary', '  Summary say-008'],
    ...[
      'User',
      '  Prompt say-006',
      'Claude',
      '  Reply say-007',
      'User',
      '  Prompt say-009',
      'Claude',
      '  Reply say-010',
    ],
    expect.stringMatching(/^✗ Break at line 17: parent/),
    ...['User', '  Prompt say-011', 'Claude', '  Reply say-012'],
  ]);
  expect(tagsIn(cdce(['show', 'eventful', '--tools', '--branches']).stdout)).toHaveLength(12);
  expect(cdceJson(['show', 'eventful']).entries[0]).toMatchObject({
    role: 'user',
    line: 2,
    parts: [{ text: 'Prompt say-001' }],
  });
});

test.each(['text', 'markdown', 'html'])('as %s, it holds all that a resume sends of any fixture', async (format) => {
  for (const { name, bytes, repaired } of [...fixturesIn('clean'), ...fixturesIn('damaged')]) {
    const whole = await show(bytes, { format, tools: true });
    const shown = new Set(tagsIn(whole));
    expect([name, sentTags(repaired).filter((tag) => !shown.has(tag))]).toEqual([name, []]);
  }
});

test('what a trim copied is shown once', async () => {
  const file = install(overlongSession());
  const before = await show(file);
  await trim(file, { maxTokens: '50%' });
  const after = (await show(file)).split('\n').slice(2).join('\n');
  const [history, rest] = after.split(/\n◆ Trimmed.*\n/);
  expect([history, rest.match(/^\w+/gm)]).toEqual([before.split('\n').slice(2, -3).join('\n'), ['Summary']]);
});

test.each([[[]], [['--tools']]])('with %j, nothing that was said steers a terminal or passes for markup', (flags) => {
  const file = install(hostileSession());
  const [text, markdown] = ['text', 'markdown'].map(
    (format) => cdce(['show', file, '--format', format, ...flags]).stdout,
  );
  expect([...(text + markdown)].filter((character) => '\u001b\u0007\u009b\u202e\r\0'.includes(character))).toEqual([]);
  expect(
    text
      .split('\n')
      .slice(2)
      .flatMap((row) => /^\S+/.exec(row)?.[0] ?? []),
  ).toEqual(['User', 'Claude']);
  expect(text).not.toMatch(/^\s*::error/m);
  for (const line of HOSTILE_LINES) expect(text).toContain(line);

  const tokens = new MarkdownIt({ html: true })
    .parse(markdown, {})
    .flatMap((token) => [token, ...(token.children ?? [])]);
  expect(tokens.filter(({ type }) => /html|link|image/.test(type))).toEqual([]);
  expect(tokens.filter(({ type }) => type === 'heading_open').map(({ tag }) => tag)).toEqual(['h1', 'h2', 'h2']);
});

test('--out takes its format from the name and overwrites nothing; - reads stdin', () => {
  const s = eventful();
  cdce(['show', '-', '--out', 'chat.md'], { input: s.bytes });
  expect(read(home('chat.md'))).toMatch(/^# Eventful\n/);
  const file = install(s);
  expect([cdce(['show', file, '--out', file]).status, read(file)]).toEqual([2, String(s.bytes)]);
});

test('is quiet when its reader leaves', async () => {
  const { child, output, status } = start(['show', install(overlongSession()), '--tools']);
  child.stdout.once('data', () => child.stdout.destroy());
  expect([await status, output.stderr]).toEqual([0, '']);
});

test.runIf(process.platform === 'linux')('says why it cannot write to stdout, and how to read a pipe', () => {
  const full = fs.openSync('/dev/full', 'w');
  expect(cdce(['show', install(eventful())], { stdio: ['ignore', full, 'pipe'] })).toMatchObject({
    status: 2,
    stderr: 'cdce: cannot write to stdout: the disk is full\n',
  });
  fs.closeSync(full);
  execFileSync('mkfifo', [home('pipe')]);
  expect(cdce(['show', home('pipe')]).stderr).toContain('`-`');
});

test('the library refuses stdin, and a move to nowhere, in its own terms', async () => {
  await expect(show('-')).rejects.toThrow('the library does not read stdin');
  await expect(move(install(eventful()))).rejects.toEqual(new Refusal('`cwd` has to name the new folder'));
});
