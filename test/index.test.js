import fs from 'node:fs';
import { expect, test } from 'vitest';
import { convert, diagnose, find, move, Refusal, repair, show, trim, undo } from '../src/index.ts';
import { chatOf } from './support/chat-builder.js';
import { brokenSession, cdceJson, folder, home, install, read, sentTags, write } from './support/harness.js';
import { text } from './support/session-builder.js';

test('takes the targets that the commands take, and changes a session with its subagents', async () => {
  const [s, agent] = [brokenSession(), brokenSession('agent')];
  for (const line of agent.lines) line.isSidechain = true;
  const file = install(s);
  const agentFile = write(file.replace('.jsonl', '/subagents/agent-a1.jsonl'), agent.bytes);
  expect(await diagnose('timer')).toMatchObject({ path: file, verdict: 'error', subagents: [{ path: agentFile }] });
  expect(await show(s.id.slice(0, 8), { format: 'markdown' })).toMatch(/^# Broken timer\n/);
  await repair('Broken timer');
  expect([sentTags(read(file)), read(agentFile) === String(agent.bytes)]).toEqual([s.expected, false]);
  const [{ to }] = await move(s.id, { cwd: folder('new') });
  expect([fs.existsSync(file), (await find('say-001')).sessions[0].path]).toEqual([false, to]);
  expect([(await undo(s.id)).command, (await undo(s.id)).command]).toEqual(['move', 'fix']);
  expect([read(file), read(agentFile)]).toEqual([String(s.bytes), String(agent.bytes)]);
});

test.each([
  ['maxTokens', (id) => trim(id, { maxTokens: 3 })],
  ['cwd', (id) => move(id, { cwd: home('nowhere') })],
  ['since', () => find('x', { since: 'never' })],
  ['sessionId', () => convert(Buffer.from('{}'), { sessionId: 'x' })],
])('a refusal names the option %s, and no flag', async (option, call) => {
  const s = brokenSession();
  install(s);
  const error = await call(s.id).catch((thrown) => thrown);
  expect([error instanceof Refusal, error.message.includes(`\`${option}\``), error.message.includes('--')]).toEqual([
    true,
    true,
    false,
  ]);
});

test('a chat is chosen by its text, unless a title has the words', async () => {
  const chats = [
    ['Garden', 'Über leeks and tax'],
    ['Tax', 'Receipts'],
  ].map(([title, said]) => chatOf(title, [[text(said)], [text('Yes.')]]));
  const file = write(home('conversations.json'), JSON.stringify(chats).replace('Ü', '\\u00dc'));
  const listed = (words) =>
    cdceJson(['convert', file, '--list', '--chat', words])
      .chats.map(({ title }) => title)
      .sort();
  expect(['über', 'tax', 'sender'].map(listed)).toEqual([['Garden'], ['Garden', 'Tax'], []]);
  for (const [chat, title] of [
    ['ÜBER leeks', 'Garden'],
    ['tax', 'Tax'],
  ])
    expect((await convert(file, { chat, dryRun: true })).title).toBe(title);
});
