import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { convert, move, repair, scrub } from '../../src/index.ts';
import { backupsOf, filesWithHistory, prune, recentBackups } from '../../src/operations/history.ts';
import { undo } from '../../src/operations/undo.ts';
import { chatOf } from '../support/chat-builder.js';
import { putBack, snapshot } from '../support/crashes.js';
import { configDir, filesUnder, fixture, folder, home, isPosix, read, sentTags, write } from '../support/harness.js';
import { goOn, projects } from '../support/projects.js';
import { uuid } from '../support/session-builder.js';

// cdce 0.1.0 made `config` of `original`, by fix and strip-thinking, fix and move, trim, and a second convert.
describe.runIf(isPosix)('a config folder written by 0.1.0', () => {
  const WRITTEN_AT = '/tmp/home/.claude';
  const UNDOS = { fixed: 2, moved: 2, trimmed: 1, imported: 1 };
  const original = snapshot(fixture('backups/format-1/original'));
  const filesOf = (name) => filesWithHistory(uuid(name), configDir());
  const takeBack = (name) => undo(filesOf(name), { configDir: configDir() });
  const sessionsIn = (state) => Object.entries(state).filter(([name]) => /\.(jsonl|txt)$/.test(name));

  /** Records name their files by absolute path, and their folders by its checksum. */
  function installed() {
    putBack(configDir(), snapshot(fixture('backups/format-1/config')));
    const backups = path.join(configDir(), 'cdce/backups');
    for (const key of fs.readdirSync(backups)) {
      const records = filesUnder(path.join(backups, key)).filter((name) => name.endsWith('.json'));
      const files = records.map((name) => path.join(backups, key, name));
      for (const file of files) write(file, read(file).replaceAll(WRITTEN_AT, configDir()));
      const sum = crc32(JSON.parse(read(files[0])).path).toString(16);
      fs.renameSync(path.join(backups, key), path.join(backups, key.replace(/\w+$/, sum)));
    }
  }

  async function expectUndoneExactly() {
    for (const [name, count] of Object.entries(UNDOS)) {
      for (let step = 0; step < count; step++) await takeBack(name);
      await expect(takeBack(name)).rejects.toThrow('nothing to undo');
    }
    expect([sessionsIn(projects()), filesUnder(path.join(configDir(), 'cdce'))]).toEqual([sessionsIn(original), []]);
  }

  test('is listed, and undone exactly', async () => {
    installed();
    expect(recentBackups(configDir()).map(({ command }) => command)).toEqual([
      'convert',
      'trim',
      'move',
      'fix',
      'strip-thinking',
      'fix',
    ]);
    await expectUndoneExactly();
  });

  test('has a session and its subagent go back together, also by path', async () => {
    installed();
    const [file, agent] = filesOf('fixed');
    await takeBack('fixed');
    expect(await undo([file], { configDir: configDir() })).toMatchObject({ path: file, files: [file, agent] });
  });

  test('is listed and pruned back through a move', async () => {
    installed();
    const commands = () => backupsOf(filesOf('moved'), configDir()).map(({ command }) => command);
    expect(commands()).toEqual(['move', 'fix']);
    await prune(filesOf('moved'), { configDir: configDir() });
    expect([commands(), (await takeBack('moved')).command]).toEqual([['move'], 'move']);
    await expect(takeBack('moved')).rejects.toThrow('nothing to undo');
  });

  test('is scrubbed, and then undone to the scrubbed originals', async () => {
    installed();
    await scrub([], { all: true, text: 'Prompt' });
    for (const [name, count] of Object.entries(UNDOS)) for (let step = 0; step < count; step++) await takeBack(name);
    const tagsOf = (state) => sessionsIn(state).map(([name, content]) => [name, content.match(/say-\d+/g)]);
    expect(tagsOf(projects())).toEqual(tagsOf(original));
    expect([original, projects()].map((state) => JSON.stringify(state).includes('Prompt say'))).toEqual([true, false]);
    expect(filesUnder(path.join(configDir(), 'cdce'))).toEqual([]);
  });

  test('is undone exactly beneath newer changes', async () => {
    installed();
    await move([filesOf('moved')[0], filesOf('fixed')[0], filesOf('trimmed')[0]], { cwd: folder('new') });
    expect(backupsOf(filesOf('fixed'), configDir()).map(({ command }) => command)).toEqual([
      'move',
      'strip-thinking',
      'fix',
    ]);
    await takeBack('trimmed');
    await expectUndoneExactly();
  });

  test('gives back a moved session that was deleted, and keeps what was said after a trim', async () => {
    installed();
    fs.rmSync(filesOf('moved')[0]);
    expect(read((await takeBack('moved')).path)).toContain('"cwd":"/tmp/home/garden"');
    goOn(filesOf('trimmed')[0]);
    expect(sentTags(read((await takeBack('trimmed')).path))).toHaveLength(14);
  });

  test('has an import that is known again, extended, and undone step by step', async () => {
    installed();
    const [file] = filesOf('imported');
    const tags = (count) => Array.from({ length: count }, (_, at) => `say-00${at + 1}`);
    const again = (count) =>
      convert(write(home('chat.json'), chatOf('imported', tags(count))), { cwd: '/tmp/home/garden', out: file });
    const before = read(file);
    expect([(await again(4)).outcome, (await again(6)).outcome, sentTags(read(file))]).toEqual([
      'unchanged',
      'extended',
      tags(6),
    ]);
    await takeBack('imported');
    expect(read(file)).toBe(before);
    await expectUndoneExactly();
  });

  test('passes over a record whose change a crash kept from the file', async () => {
    installed();
    const [file] = filesOf('fixed');
    fs.copyFileSync(backupsOf([file], configDir())[0].path, file);
    expect((await undo([file], { configDir: configDir() })).command).toBe('fix');
    expect((await repair(file)).changes[0].check).toBe('parent-chain');
  });
});
