import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { cleanup, render } from 'ink-testing-library';
import { createElement } from 'react';
import stringWidth from 'string-width';
import { afterEach, expect, test, vi } from 'vitest';
import { Catalog } from '../../src/ui/catalog.ts';
import { Doctor } from '../../src/ui/doctor.tsx';
import { ChatPicker } from '../../src/ui/pick-chats.tsx';
import {
  brokenSession,
  cdce,
  configDir,
  folder,
  home,
  install,
  read,
  recordsOf,
  sentTags,
  session,
  write,
} from '../support/harness.js';
import { overlongSession } from '../support/long-session.js';
import { media, png, text } from '../support/session-builder.js';

const [ENTER, ESCAPE, DOWN, TAB, CTRL_A] = ['\r', '\u001b', '\u001b[B', '\t', '\u0001'];
afterEach(cleanup);

function screen(component, props) {
  const { stdin, stdout, lastFrame } = render(createElement(component, props));
  const frame = () => stripVTControlCharacters(lastFrame());
  return {
    frame,
    resize(columns, rows) {
      Object.defineProperties(stdout, {
        columns: { value: columns, configurable: true },
        rows: { value: rows, configurable: true },
      });
      stdout.emit('resize');
    },
    /** Presses a key, then waits for the screen to show `expected` and to be idle. */
    async press(key, expected) {
      await sleep(50);
      stdin.write(key);
      await vi.waitFor(() => expect(frame().includes('Working…') ? '' : frame()).toMatch(expected), {
        timeout: 20_000,
      });
    },
  };
}

const doctor = () => screen(Doctor, { catalog: new Catalog(configDir()) });

test('finds a broken session by its title, previews the repair, applies it, and undoes it', async () => {
  const s = brokenSession();
  const file = install(s);
  for (let at = 0; at < 300; at++) install(session(at, (other) => other.turn()));
  const { press, frame } = doctor();
  await press('timer', /301 sessions {2}1 to look at\n[\s\S]*❯ ✗ Broken timer/);
  await press(ENTER, /2 of 8 messages sent +✗ 1 break[\s\S]*replies \d+%[\s\S]*parent-chain +line 9/);
  await press('f', /preview[\s\S]*link it to line 8[\s\S]*6 messages come back\n +\+ line 2 +you +Prompt say-001/);
  expect(read(file)).toBe(String(s.bytes));
  await press(ENTER, /will resume whole/);
  expect([sentTags(read(file)), frame()]).toEqual([s.expected, expect.stringContaining(`claude -r ${s.id}`)]);
  await press(ESCAPE, /all healthy[\s\S]*✓ Broken timer/);
  await press(ENTER, /will resume whole/);
  await press('u', /Take back the last fix\?\nIt was made on \d{4}-\d\d-\d\d \d\d:\d\d \(just now\)/);
  await press(ENTER, /Undone/);
  expect(read(file)).toBe(String(s.bytes));
});

test('finds a session by a word of its fifth prompt, reads it, and resumes it', async () => {
  const cwd = folder('project');
  const s = session(
    'long',
    (s) => {
      for (let turn = 1; turn < 30; turn++) [s.ask(turn === 5 ? 'Where is the Zeppelin?' : undefined), s.reply()];
    },
    { cwd },
  );
  install(s, cwd);
  for (let at = 0; at < 30; at++) install(session(at, (other) => other.turn()));
  const onResume = vi.fn();
  const { press } = screen(Doctor, { catalog: new Catalog(configDir()), onResume });
  await press('zeppelin', /1 found\n❯ . Prompt say-001.*\n +you: Where is the Zeppelin\?/);
  await press(ENTER, /will resume whole/);
  await press(ENTER, /Where is the Zeppelin\?[\s\S]*match 1 of 1/);
  await press('/say-05\r', /say-050[\s\S]*match 1 of 8/);
  await press('g', /─\nUser .* line 1\n +Prompt say-001/);
  await press('r', /(?:)/);
  await vi.waitFor(() => expect(onResume).toHaveBeenCalledWith({ id: s.id, cwd }));
});

test('counts as doctor does, marks and repairs subagents, and names a session by its first prompt', async () => {
  const s = session('pictured', (s) => [s.ask([media(png(400, 400, 0)), text('Name this weed')]), s.reply()]);
  const file = install(s);
  const agent = session('agent', (s) => [s.turn(), Object.assign(s.turn()[0], { parentUuid: s.newId() })]);
  for (const line of agent.lines) line.isSidechain = true;
  const agentFile = write(file.replace('.jsonl', '/subagents/agent-a1.jsonl'), agent.bytes);
  install({ id: agent.id, bytes: '' }, home('elsewhere'));
  expect(cdce(['doctor', '--all']).stdout).toContain('2 sessions: 1 with');
  const { press } = doctor();
  await press('', /2 sessions {2}1 to look at[\s\S]*❯ [✗!] Name this weed/);
  await press(ENTER, /Subagent agent-a1\n.*parent-chain/);
  await press('f', /Subagent agent-a1[\s\S]*2 messages come back/);
  await press(ENTER, /Done/);
  await press(ESCAPE, /all healthy/);
  expect(recordsOf(read(agentFile))[2].parentUuid).toBe(agent.lines[1].uuid);
});

test('chooses a branch and strips thinking; a cancelled preview writes nothing', async () => {
  const s = session('forked', (s) => [s.toolTurn(), s.rewound(), s.turn()]);
  const file = install(s);
  const { press } = doctor();
  await press(ENTER, /1 other branch/);
  await press('s', /remove 1 thinking block/);
  await press(ESCAPE, /1 other branch/);
  expect(read(file)).toBe(String(s.bytes));
  await press('b', /❯ \w{8} +live/);
  await press(DOWN, /❯ .*say-004/);
  await press(ENTER, /Switch branch: preview/);
  await press(ENTER, /Done/);
  await press('s', /Strip thinking: preview/);
  await press('y', /Done/);
  expect([sentTags(read(file)).at(-1), read(file).includes('"thinking"')]).toEqual(['say-005', false]);
});

test('shows what each budget would do, and trims to the chosen one', async () => {
  const s = overlongSession();
  const file = install(s);
  const { press } = doctor();
  await press(ENTER, /context-size/);
  await press('t', /❯ What fits[\s\S]*Budget: 150,000 tokens[\s\S]*tool output +[\d,]+ +█+/);
  await press('5', /at least 1,000/);
  await press('0k', /❯ Other: 50k[\s\S]*Budget: 50,000 tokens. It would append a shorter copy/);
  await press(ENTER, /Trim: preview[\s\S]*budget of 50,000/);
  expect(read(file)).toBe(String(s.bytes));
  await press(ENTER, /1 compaction[\s\S]*will resume whole/);
});

test('fits the terminal at any size, with wide characters, and can show only problems', async () => {
  install(brokenSession('wide', `庭🌱\u001b[2J${'の計画'.repeat(40)}`));
  for (let at = 0; at < 40; at++) install(session(at, (other) => other.turn()));
  const { press, resize, frame } = doctor();
  for (const [key, expected, columns, rows] of [
    [TAB, /❯ ✗ 庭.*\n\s*\n/, 80, 24],
    [ENTER, /Chain/, 40, 12],
  ]) {
    await press(key, expected);
    resize(columns, rows);
    await vi.waitFor(() =>
      expect([
        Math.max(
          ...frame()
            .split('\n')
            .map((line) => stringWidth(line)),
        ),
        frame().split('\n').length,
      ]).toEqual([columns, rows - 1]),
    );
  }
});

test('the chat picker searches and selects several', async () => {
  const chats = ['Tax 2025', 'Garden', 'Tax 2026'].map((title, id) => ({
    id: String(id),
    title,
    updated: null,
    bytes: 10,
  }));
  const onDone = vi.fn();
  const { press } = screen(ChatPicker, { chats, onDone });
  await press(`${DOWN}${TAB}${DOWN}`, /1 selected[\s\S]*◉ Garden.*\n❯/);
  await press('tax 2026', /❯ ○ Tax 2026/);
  await press(CTRL_A, /2 selected/);
  await press(ENTER, /./s);
  expect(onDone).toHaveBeenCalledWith(new Set(['1', '2']));
});

test('lists what it finds in the order of find', async () => {
  const said = { Whole: ['alpha beta', 'x'], Inside: ['alphas betas', 'x'], Split: ['alpha', 'beta'] };
  for (const [title, [prompt, reply]] of Object.entries(said))
    install(
      session(title, (s) => [s.meta('custom-title', { customTitle: title }), s.ask(prompt), s.reply([text(reply)])]),
    );
  const order = /Whole[\s\S]*Inside[\s\S]*Split/;
  expect(cdce(['find', 'alpha', 'beta']).stdout).toMatch(order);
  await doctor().press('alpha beta', order);
});

test('finds a word or a phrase that wrapping has split', async () => {
  const reply = `${'a'.repeat(93)}mangosteen\n${'東'.repeat(48)}大阪城\n${'w '.repeat(46)}kiwi fruit\nkiwi`;
  install(session('wrapped', (s) => [s.ask(), s.reply([text(reply)])]));
  const { press } = doctor();
  await press(ENTER, /will resume whole/);
  await press(ENTER, /amango\n {2}steen\n.*東大\n {2}阪城\n.*kiwi\n {2}fruit/);
  for (const query of ['mangosteen', '大阪城', '"kiwi fruit"']) await press(`/${query}\r`, `${query}: match 1 of 1`);
});
