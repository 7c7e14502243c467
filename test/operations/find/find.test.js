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
