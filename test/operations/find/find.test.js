import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { find, repair, trim } from '../../../src/index.ts';
import {
  brokenSession,
  cdce,
  cdceJson,
  folder,
  home,
  install,
  isPosix,
  session,
  write,
} from '../../support/harness.js';
import { overlongSession } from '../../support/long-session.js';
import { text, thought } from '../../support/session-builder.js';

const saying = (seed, prompt, reply = 'Noted.', stamp) =>
  session(seed, (s) => [s.ask(prompt), s.reply([text(reply)])], stamp);
const idsOf = async (...args) => (await find(...args)).sessions.map(({ id }) => id);
const matchesOf = async (...args) => (await find(...args)).sessions.flatMap(({ matches }) => matches);

test.runIf(isPosix)('by one word of its fifth prompt, a session among 300 is found, read and resumed', () => {
  const cwd = folder("it's a project");
  for (let at = 1; at < 300; at++) install(session(at, (other) => other.turn()));
  const s = session('wanted', (s) => [s.turn(), s.turn(), s.turn(), s.turn(), s.ask('Moor the Zeppelin'), s.reply()], {
    cwd,
  });
  install(s, cwd);
  const { stdout } = cdce(['find', 'zeppelin']);
  expect(stdout).toMatch(/^\w{8} {2}Prompt say-001 {2}it's a project +now +\d kB\n {2}you: Moor the Zeppelin\n/);
  expect(cdce(/cdce (show .*)/.exec(stdout)[1].split(' ')).stdout).toContain('Moor the Zeppelin');
  fs.chmodSync(write(home('bin/claude'), '#!/bin/sh\necho "$PWD $*"'), 0o755);
  const resumed = execSync(stdout.split('\n')[2], { env: { PATH: home('bin') }, encoding: 'utf8' });
  expect(resumed).toBe(`${cwd} -r ${s.id}\n`);
  expect(cdce(['find', 'blimp'])).toMatchObject({ status: 1, stdout: '' });
});

test('wants all the words, ranks those together first, and takes phrases across line ends', async () => {
  const [apart, together, one] = [saying(1, 'rate it', 'no limit'), saying(2, 'the RATE\nlimit'), saying(3, 'rate')];
  for (const s of [together, apart, one]) install(s);
  expect(await idsOf('limit rate')).toEqual([together.id, apart.id]);
  expect(await idsOf('"rate limit"')).toEqual([together.id]);
  expect(cdceJson(['find', 'rate limit']).sessions).toMatchObject([
    { id: together.id, matches: [{ line: 1, role: 'user', snippet: 'the RATE limit' }] },
  ]);
});

test("matches what was said, and no key, id or words of the client's", async () => {
  const s = session('noisy', (s) => {
    s.meta('ai-title', { aiTitle: 'Titled' });
    s.ask('<system-reminder>reminded</system-reminder>\nTyped, about <ide_x>quoted</ide_x>');
    s.ask('Caveated', { isMeta: true });
    s.ask('<command-name>/water</command-name><command-args>argued</command-args>');
    const call = s.call({ input: { keyed: 'inputted' } });
    s.reply([thought({ thinking: 'pondered' }), call]);
    s.ask([{ type: 'tool_result', tool_use_id: call.id, content: 'outputted' }, text('appended')]);
    s.ask('[Request interrupted by user]');
    s.apiError('API Error: overloaded');
  });
  const agent = saying('agent', 'delegated');
  for (const line of agent.lines) line.isSidechain = true;
  write(install(s).replace('.jsonl', '/subagents/agent-a1.jsonl'), agent.bytes);
  const [said, traffic] = ['titled typed quoted argued appended', 'inputted outputted delegated'].map((list) =>
    list.split(' '),
  );
  const never = `reminded caveated pondered keyed interrupted overloaded parentUuid command-name ${s.id}`.split(' ');
  for (const tools of [false, true]) {
    const found = [];
    for (const word of [...said, ...traffic, ...never])
      if ((await idsOf(word, { tools }))[0] === s.id) found.push(word);
    expect(found).toEqual(tools ? [...said, ...traffic] : said);
  }
});

test.each(['tool_use ids', 'snapshot', 'It sent {"type":"tool_use","tool_use_id":"x"}'])(
  'the prompt %j is not taken for tool traffic',
  async (prompt) => {
    install(saying(1, prompt));
    expect(await matchesOf(prompt)).toMatchObject([{ role: 'user', snippet: prompt }]);
  },
);

test('says what became of a match, and counts a copy once', async () => {
  const s = session('fates', (s) => {
    s.turn();
    s.compact();
    s.turn();
    s.rewound();
    s.lines.push({ ...s.turn()[0] });
  });
  install(s);
  const fates = async (word) => (await matchesOf(word)).map(({ fate }) => fate);
  expect(await Promise.all(['say-001', 'say-006', 'say-008'].map(fates))).toEqual([
    ['compacted'],
    ['rewound'],
    ['sent'],
  ]);
  expect(cdce(['find', 'say-006']).stdout).toMatch(/you, rewound: Prompt say-006[\s\S]*--branches/);
});

test('a trim adds no match', async () => {
  const file = install(overlongSession());
  const counts = async () =>
    (await Promise.all(['say', 'cdce'].map((word) => find(word, { tools: true })))).map(
      ({ sessions }) => sessions[0]?.matchCount,
    );
  const before = await counts();
  await trim(file, { maxTokens: '30%' });
  expect(await counts()).toEqual(before);
});

test.each([
  ['torn', (json) => `${json.slice(0, json.indexOf('moored') + 10)}\n`],
  ['pretty-printed', (json) => `${JSON.stringify(JSON.parse(json), null, 2)}\n`],
  ['glued to the next', (json) => json],
  ['saved on Windows', (json) => `\ufeff${json}\r\n`],
])('reads a line that is %s', async (_, change) => {
  const s = session('damaged', (s) => [s.turn(), s.ask('It is moored by the shed'), s.reply([s.call()]), s.turn()]);
  s.spoil(s.lines[2], change);
  install(s);
  expect(await matchesOf('moored')).toMatchObject([{ line: 3, role: 'user' }]);
});

test('narrows by project and age, and says where the disk went', async () => {
  const [old, fresh] = [saying(1, 'beans '.repeat(500)), brokenSession()];
  fs.utimesSync(install(old, home('shop')), new Date(2026, 0, 5), new Date(2026, 0, 5));
  const file = install(fresh, home('workshop'));
  write(path.join(file.replace('.jsonl', ''), 'tool-results/big.txt'), 'x'.repeat(50_000));
  await repair(file);
  for (const project of ['shop', home('shop')]) expect(await idsOf('', { project })).toEqual([old.id]);
  for (const since of ['2w', '2026-01-06', 'yesterday']) expect(await idsOf('', { since })).toEqual([fresh.id]);
  const { sessions, disk } = cdceJson(['ls', '--sort', 'size']);
  expect(sessions[0].disk).toEqual({
    bytes: fs.statSync(file).size,
    sideBytes: 50_000,
    backupBytes: fresh.bytes.length,
  });
  expect(disk.backupBytes).toBeGreaterThanOrEqual(fresh.bytes.length);
  expect(cdce(['list', '--sort', 'size']).stdout).toMatch(
    /2 sessions\. .* in all:\n.*50 kB in side folders, \d+ kB in cdce's backups/,
  );
});

test('finds and shows what the user typed into a tool result, without the words around it', async () => {
  const s = session('answered', (s) => {
    s.toolTurn({}, { is_error: true, content: 'The user declined. Instead, the user said:\nuse twine' });
    const content = 'User has answered this: "Which bed?"="North", "When, "roughly"?"="At dusk". You can now continue.';
    s.toolTurn({ name: 'AskUserQuestion' }, { content });
    s.toolTurn(
      {},
      { content: 'ok\n<system-reminder>\nThe user sent this:\nand mulch\n\nPlease address it.\n</system-reminder>' },
    );
    s.toolTurn({}, { content: 'A log, in which the user said: nothing' });
  });
  const file = install(s);
  for (const word of ['twine', 'dusk', 'mulch']) expect(await matchesOf(word)).toMatchObject([{ role: 'user' }]);
  for (const word of ['declined', 'said', 'which', 'continue', 'address', 'nothing'])
    expect(await idsOf(word)).toEqual([]);
  expect(cdce(['show', file]).stdout).toMatch(
    /User .*\n {2}use twine\n[\s\S]*User .*\n {2}North\n[\s\S]* {2}At dusk\n/,
  );
});

test.each([
  ["it's", 'Yes, it’s here'],
  ['it’s', "Yes, it's here"],
  ['"bold word"', 'A **bold** word'],
  ['"run the tests now"', 'run `the tests` _now_'],
])('%s finds %j', async (query, reply) => {
  install(saying(1, 'Well?', reply));
  expect(await matchesOf(query)).toMatchObject([{ snippet: reply }]);
});

test("matches no flattened thinking, and no other session's summary", async () => {
  const s = session('old', (s) => {
    s.ask('Hello');
    s.reply([text('<thinking>\npondered\n</thinking>\nanswered')]);
    const summaries = { mine: s.lines[1].uuid, foreign: s.newId() };
    for (const [summary, leafUuid] of Object.entries(summaries)) s.meta('summary', { summary, leafUuid });
  });
  install(s);
  const found = await Promise.all(['answered', 'mine', 'pondered', 'foreign'].map((word) => idsOf(word)));
  expect(found).toEqual([[s.id], [s.id], [], []]);
});

test('names each file that is no session, and searches the rest', () => {
  const s = saying(1, 'alpha beta');
  const agent = write(install(s).replace('.jsonl', '/subagents/agent-a1.jsonl'), 'plain words\n');
  const wide = install({ id: 'wide', bytes: Buffer.from(`\ufeff${s.bytes}`, 'utf16le') });
  expect(cdce(['find', 'alpha', 'beta']).stderr).toMatch(/^cdce: .*wide.jsonl: .*UTF-16.*\n$/);
  const { sessions, failures } = cdceJson(['find', 'alpha', '--tools']);
  expect([sessions.length, failures.map(({ path }) => path).sort()]).toEqual([1, [agent, wide].sort()]);
});

test('each listed id shows its own session', () => {
  const twins = ['1', '2'].map((end) => `aaaaaaaa-1111-4111-8111-11111111111${end}`);
  for (const id of ['agent-f36dc5e5', 'agent-f3aaaaaa', 'my-own-name', ...twins])
    install({ id, bytes: saying(id, `In ${id}`).bytes });
  const rows = [...cdce(['ls']).stdout.matchAll(/^(\S+) .*(In \S+)/gm)];
  expect(rows).toHaveLength(5);
  for (const [, id, prompt] of rows) expect(cdce(['show', id]).stdout).toContain(prompt);
});

test.each([
  [['--since', '1M'], 'mo for months'],
  [['--since', '2026-02-31'], 'and not "2026-02-31"'],
  [['--since', '2026-04-31T10:00'], 'and not'],
  [['--force-with'], 'put `--` before it'],
])('refuses %j', (args, message) =>
  expect(cdce(['find', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) }),
);
