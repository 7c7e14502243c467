import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { convert, move, repair, stripThinking } from '../../src/index.ts';
import { trim } from '../../src/operations/trim.ts';
import { undo } from '../../src/operations/undo.ts';
import { longChat } from '../support/chat-builder.js';
import { snapshot } from '../support/crashes.js';
import {
  brokenSession,
  cdce,
  cdceJson,
  configDir,
  filesUnder,
  folder,
  home,
  install,
  isPosix,
  read,
  recordsOf,
  sentTags,
  session,
  write,
} from '../support/harness.js';
import { family, goOn, openInClient, projects, wordySession } from '../support/projects.js';

const takeBack = (file) => undo([file], { configDir: configDir() });
const LATER = ['say-901', 'say-902'];

async function expectRefused(file, cause) {
  const before = snapshot(configDir());
  await expect(takeBack(file)).rejects.toThrow(cause);
  expect(snapshot(configDir())).toEqual(before);
}

describe('the whole of a change', () => {
  test('a session and its subagent are both restored, and nothing is left over', () => {
    const { id, file, agent } = family();
    const [before, texts] = [projects(), [read(file), read(agent)]];
    cdce(['fix', id]);
    expect([read(file), read(agent)].filter((text) => texts.includes(text))).toEqual([]);
    expect([cdce(['undo', id]).status, projects(), filesUnder(path.join(configDir(), 'cdce'))]).toEqual([
      0,
      before,
      [],
    ]);
  });

  test("a re-import's transcript is restored with the session", async () => {
    const importing = (count) => convert(write(home('chat.json'), longChat('a', count, 1800)), { maxTokens: 2000 });
    await importing(8);
    const before = projects();
    const { path: file, transcript } = await importing(10);
    expect(read(transcript)).toContain('say-9 ');
    await takeBack(file);
    expect(projects()).toEqual(before);
    await expectRefused(file, 'nothing to undo');
  });

  test("a trim's transcript goes, unless it has been edited", async () => {
    const file = install(wordySession());
    const before = projects();
    await trim(file, { maxTokens: 2000 });
    await takeBack(file);
    expect(projects()).toEqual(before);
    const transcript = (await trim(file, { maxTokens: 2000 })).remarks[0].split(' is in ')[1];
    fs.appendFileSync(transcript, 'My note');
    await takeBack(file);
    expect(read(transcript)).toMatch(/My note$/);
  });

  test.each([
    ['a damaged backup', (backup) => write(backup, read(backup).replace('Prompt', 'Promtp')), 'backup is damaged'],
    ['a missing backup', (backup) => fs.rmSync(backup), 'backup is damaged'],
    ['a damaged record', (backup) => write(path.join(backup, '../record.json'), '{'), 'backup is damaged'],
    ['a rewritten session', (_, { file }) => write(file, read(file).replace('Prompt', 'Edited')), 'would discard'],
    ['an open session', (_, { id }) => openInClient(id), 'open in Claude Code'],
  ])('%s is refused, with the subagent untouched', async (_, spoil, cause) => {
    const one = family();
    spoil(JSON.parse(cdce(['fix', one.id, '--json']).stdout).files[0].backup, one);
    await expectRefused(one.file, cause);
  });

  test.runIf(isPosix).each(['id', 'file'])('a deleted symbolic link is found by its %s, and comes back', (key) => {
    const one = family();
    const before = projects();
    fs.renameSync(one.file, home('real.jsonl'));
    fs.symlinkSync(home('real.jsonl'), one.file);
    cdce(['fix', one.id]);
    fs.rmSync(one.file);
    expect([cdce(['undo', one[key]]).status, projects()]).toEqual([0, before]);
    expect(fs.lstatSync(one.file).isSymbolicLink()).toBe(true);
  });

  test('a deleted session comes back with its subagent', () => {
    const { id, file, agent } = family();
    const before = [read(file), read(agent)];
    cdce(['fix', id]);
    fs.rmSync(path.dirname(file), { recursive: true });
    expect([cdce(['undo', id.slice(0, 8)]).status, read(file), read(agent)]).toEqual([0, ...before]);
  });
});

describe('what was said after the change', () => {
  test('follows the history after a trim, without the thinking that was signed over the digest', async () => {
    const s = wordySession();
    const file = install(s);
    await trim(file, { maxTokens: 2000 });
    goOn(file);
    await takeBack(file);
    expect(read(file).startsWith(String(s.bytes))).toBe(true);
    expect(sentTags(read(file))).toEqual([...s.expected, ...LATER]);
    expect(read(file)).not.toContain('Later thought.');
    expect(recordsOf(read(file)).at(-1).leafUuid).toBe(recordsOf(read(file)).at(-2).uuid);
  });

  test("keeps another vendor's thinking, which that vendor demands back", async () => {
    const file = install(wordySession());
    await trim(file, { maxTokens: 2000 });
    goOn(file, { model: 'deepseek-v4' });
    await takeBack(file);
    expect(read(file)).toContain('Later thought.');
  });

  test('keeps its thinking, byte for byte, where the same words come before it', async () => {
    const s = session('slugs', (s) => [s.turn(), Object.assign(s.turn()[0], { slug: 'another' })]);
    const file = install(s);
    expect((await repair(file)).written).toBe(file);
    const said = goOn(file);
    expect([(await takeBack(file)).keptBytes, read(file)]).toEqual([said.length, s.bytes + said]);
  });

  test('follows the branch that was live before --leaf', async () => {
    let left;
    const s = session('forked', (s) => {
      s.turn();
      left = s.rewound();
      s.turn();
    });
    const file = install(s);
    await repair(file, { leaf: left.at(-1).uuid });
    goOn(file);
    await takeBack(file);
    expect([sentTags(read(file)), read(file).includes('Later thought.')]).toEqual([[...s.expected, ...LATER], false]);
  });

  test('survives one undo after another, and a new repair sends it with everything else', async () => {
    const s = brokenSession();
    s.toolTurn();
    const file = install(s);
    await repair(file);
    goOn(file);
    await stripThinking(file);
    goOn(file, { tag: 'say-91' });
    await takeBack(file);
    await takeBack(file);
    const later = [...LATER, 'say-911', 'say-912'];
    expect([read(file).startsWith(String(s.bytes)), sentTags(read(file))]).toEqual([
      true,
      [...s.expected.slice(5), ...later],
    ]);
    await repair(file);
    expect(sentTags(read(file))).toEqual([...s.expected, ...later]);
  });

  test('a pointer that the client wrote on merely opening the session names a line that is there', async () => {
    const s = wordySession();
    const file = install(s);
    await trim(file, { maxTokens: 2000 });
    fs.appendFileSync(
      file,
      `${JSON.stringify({ type: 'last-prompt', leafUuid: recordsOf(read(file)).at(-1).uuid })}\n`,
    );
    await takeBack(file);
    expect(recordsOf(read(file)).at(-1).leafUuid).toBe(s.tip);
  });
});

describe('a move', () => {
  async function moved() {
    const families = [family('a'), family('b')];
    const before = projects();
    const [a, b] = await move(
      families.map(({ file }) => file),
      { cwd: folder('new') },
    );
    return { before, a, b };
  }

  test('goes back whole, by any of its sessions', async () => {
    const { before, a, b } = await moved();
    expect(await takeBack(b.to)).toMatchObject({ path: b.from, sessions: [a.from, b.from] });
    expect(projects()).toEqual(before);
  });

  test('brings back a session that was deleted since', async () => {
    const { before, a } = await moved();
    fs.rmSync(a.to);
    expect([cdce(['undo', a.id]).status, projects()]).toEqual([0, before]);
  });

  test('brings back the subagents of one that was deleted with its folder', async () => {
    const { before, a, b } = await moved();
    for (const gone of [a.to, a.to.replace('.jsonl', '')]) fs.rmSync(gone, { recursive: true });
    await takeBack(b.to);
    const unsaved = (name) => name.includes(`${a.id}/tool-results`);
    expect(projects()).toEqual(Object.fromEntries(Object.entries(before).filter(([name]) => !unsaved(name))));
  });

  test('leaves earlier backups within reach of --list and --prune, also on coming back to a place', async () => {
    let { id, file } = family();
    await repair(file);
    for (const name of ['a', 'b', 'a']) [{ to: file }] = await move([file], { cwd: folder(name) });
    const listed = (...target) => cdceJson(['undo', '--list', ...target]).backups.map(({ command }) => command);
    expect(listed(id)).toEqual(['move', 'move', 'move', 'fix']);
    expect([cdceJson(['undo', id, '--prune']).deleted, listed(id), listed()]).toEqual([3, ['move'], ['move']]);
  });

  test('touches nothing where an old place is taken', async () => {
    const { a, b } = await moved();
    write(b.from, 'taken');
    await expectRefused(a.to, 'already exists');
  });

  test.each([
    ['repair', (file) => repair(file).then(() => file)],
    ["subagent's repair", (file) => repair(file.replace('.jsonl', '/subagents/agent-a.jsonl')).then(() => file)],
    ['move', (file) => move([file], { cwd: folder('newer') }).then(([{ to }]) => to)],
  ])('waits for a later %s of another of its sessions', async (_, change) => {
    const { before, a, b } = await moved();
    const now = await change(b.to);
    await expectRefused(a.to, 'stands in the way');
    await takeBack(now);
    await takeBack(a.to);
    expect(projects()).toEqual(before);
  });

  test('takes along a folder that the session has got since, and the paths into it', async () => {
    const s = session('plain', (s) => s.turn(), { cwd: home('old') });
    const [{ from, to }] = await move([install(s, home('old'))], { cwd: folder('new') });
    const stored = write(to.replace('.jsonl', '/tool-results/a.txt'), 'output');
    fs.appendFileSync(to, `${JSON.stringify(s.ask(stored))}\n`);
    await takeBack(to);
    expect([read(recordsOf(read(from)).at(-1).message.content), fs.existsSync(stored)]).toEqual(['output', false]);
  });
});
