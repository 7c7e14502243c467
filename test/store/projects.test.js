import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { diagnose, repair } from '../../src/index.ts';
import { clientPath } from '../../src/store/layout.ts';
import { retentionFor } from '../../src/store/settings.ts';
import {
  brokenSession,
  cdce,
  cdceJson,
  configDir,
  folder,
  home,
  install,
  ROOT,
  read,
  recordsOf,
  write,
} from '../support/harness.js';
import { daysOld, folderOf, historyFile, prompt, ranIn } from '../support/moving.js';

const notesOf = async (file, check) => (await diagnose(file)).findings.filter((finding) => finding.check === check);
const moveIn = (report) => /cdce (move .*)/.exec(report)[1].split(' ');
const ids = (args, options) =>
  cdceJson(args, options)
    .files.map(({ id }) => id)
    .sort();

describe('a session whose folder is gone', () => {
  test('gets a note, and in every report the move in place of a cd', async () => {
    const old = home('work/app');
    const s = ranIn(`${old}/docs`, 'a', (one) => [
      one.ask('Zeppelin'),
      one.reply(),
      Object.assign(one.turn()[0], { parentUuid: one.newId() }),
    ]);
    ranIn(old);
    for (const args of [
      ['fix', s.id],
      ['doctor', s.id],
      ['doctor', '--all'],
      ['find', 'zeppelin'],
    ]) {
      const { stdout, status } = cdce(args);
      expect([status, moveIn(stdout), stdout.match(/\bcd /)]).toEqual([0, ['move', old, '--cwd', 'NEW_FOLDER'], null]);
    }
    expect(cdceJson(['find', 'zeppelin']).sessions[0].resume).toBeUndefined();
    expect(await notesOf(s.file, 'missing-folder')).toMatchObject([
      { severity: 'note', message: expect.stringContaining(old) },
    ]);
    expect(await notesOf(write(home('fixture.jsonl'), read(s.file)), 'missing-folder')).toEqual([]);
    folder('work/app/docs');
    expect(await notesOf(s.file, 'missing-folder')).toEqual([]);
    expect(cdce(['doctor', s.id]).stdout).toContain(`cd ${old}/docs && claude -r ${s.id}`);
  });

  test('is also one with a link in its place, since the client goes by the real path', async () => {
    const [old, now] = [home('old'), folder('elsewhere')];
    const s = ranIn(old);
    fs.symlinkSync(now, old, 'junction');
    const command = ['move', old, '--cwd', now];
    const { stdout } = cdce(['doctor', s.id]);
    expect([moveIn(stdout), stdout.match(/\bcd /)]).toEqual([command, null]);
    expect(await notesOf(s.file, 'missing-folder')).toMatchObject([{ message: expect.stringContaining(now) }]);
    expect(moveIn(cdce(['doctor'], { cwd: now }).stderr)).toEqual(command);
    ranIn(now);
    expect(moveIn(cdce(['doctor'], { cwd: now }).stdout)).toEqual(command);
    // With a link between the two project folders as well, the client does find it.
    fs.rmSync(folderOf(now), { recursive: true });
    fs.symlinkSync(folderOf(old), folderOf(now), 'junction');
    expect(await notesOf(s.file, 'missing-folder')).toEqual([]);
  });

  test('is not what an import makes: its command creates the folder', () => {
    const cwd = home('later');
    const { stdout } = cdce(['convert', path.join(ROOT, 'examples/conversation.json'), '--cwd', cwd]);
    expect(stdout).toContain(`mkdir -p ${cwd} && cd ${cwd} && claude -r`);
  });

  test('is judged by where /cd took it', async () => {
    const now = folder('b');
    const s = ranIn(now, 'cd', (one) => [
      one.turn().map((line) => Object.assign(line, { cwd: home('a') })),
      one.meta('relocated', { relocatedCwd: now }),
    ]);
    expect(await notesOf(s.file, 'missing-folder')).toEqual([]);
    expect(cdce(['doctor', s.id]).stdout).toContain(`cd ${now} &&`);
  });

  test('after a worktree is listed with its repository, and the printed move gives it to that', () => {
    const [cwd, beside] = [folder('repo'), folder('beside')];
    write(path.join(cwd, '.git/worktrees/beside/gitdir'), `${beside}/.git\n`);
    const sessions = [ranIn(`${cwd}/.claude/worktrees/fix`), ranIn(cwd), ranIn(beside)];
    ranIn(`${cwd}-2`);
    const all = sessions.map(({ id }) => id).sort();
    expect([ids(['doctor'], { cwd }), ids(['doctor', cwd])]).toEqual([all, all]);
    expect(
      cdceJson(['find', '--project', cwd])
        .sessions.map(({ id }) => id)
        .sort(),
    ).toEqual(all);
    expect(cdce(['find', '--project', 'repo']).stdout).toContain('repo:fix');
    expect(cdce(moveIn(cdce(['doctor', sessions[0].id]).stdout)).status).toBe(0);
    expect(cdce(['doctor', sessions[0].id]).stdout).toContain(`cd ${cwd} && claude -r`);
  });

  test('is suggested in the folder that has its name, or its files', () => {
    const used = (file) => (s) => s.toolTurn({ input: { file_path: file } });
    const [moved, renamed] = [home('a/garden'), home('b/first')];
    ranIn(moved);
    ranIn(renamed, 'r', used(`${renamed}/src/beds.js`));
    ranIn(home('b/other'), 'o', used(home('b/other/src/cart.js')));
    write(home('b/second/src/beds.js'), '');
    for (const [old, cwd] of [
      [moved, folder('c/garden')],
      [renamed, home('b/second')],
    ]) {
      const { status, stderr } = cdce(['doctor'], { cwd });
      expect([status, moveIn(stderr)]).toEqual([2, ['move', old, '--cwd', cwd]]);
      ranIn(cwd);
      expect(cdce(['doctor'], { cwd }).stdout.match(/cdce move .*/g)).toEqual([`cdce move ${old} --cwd ${cwd}`]);
    }
    expect(cdce(['doctor'], { cwd: folder('d/unrelated') }).stderr).not.toContain('cdce move');
  });
});

describe('the picker', () => {
  const filler = (s) => [s.ask('beans '.repeat(12_000)), s.reply()];

  test('hides a session of a team, until `--only picker`', async () => {
    const { file } = ranIn(folder('app'), 'team', (s) =>
      s.turn().map((line) => Object.assign(line, { teamName: 'crew' })),
    );
    expect([await notesOf(file, 'picker'), (await repair(file)).changes]).toMatchObject([[{ severity: 'note' }], []]);
    await repair(file, { only: ['picker'] });
    expect([read(file).includes('teamName'), await notesOf(file, 'picker')]).toEqual([false, []]);
  });

  test.each([
    ['custom-title', { customTitle: 'Beds' }],
    ['ai-title', { aiTitle: 'Beds' }],
  ])('misses a %s far from both ends, until `--only picker`', async (type, fields) => {
    const { file } = ranIn(folder('app'), 'far', (s) => {
      s.meta(type, { customTitle: 'First', aiTitle: 'First' });
      [s.turn(), filler(s), s.meta(type, fields), filler(s)];
    });
    expect(await notesOf(file, 'picker')).toMatchObject([{ severity: 'note', line: 6 }]);
    await repair(file, { only: ['picker'] });
    expect([recordsOf(read(file)).at(-1), await notesOf(file, 'picker')]).toMatchObject([{ type, ...fields }, []]);
  });
});

test('a set-aside copy is no session, and moves with its own', () => {
  const s = brokenSession();
  const name = `${s.id}.orphaned-1767225600-ab12.jsonl`;
  const copy = write(path.join(path.dirname(install(s)), name), s.bytes);
  expect([ids(['doctor', s.id.slice(0, 8)]), ids(['fix', '--all']), read(copy)]).toEqual([
    [s.id],
    [s.id],
    String(s.bytes),
  ]);
  cdce(['move', s.id, '--cwd', folder('new')]);
  expect([copy, folderOf(home('new'), name)].map(fs.existsSync)).toEqual([false, true]);
});

describe("the project's folder", () => {
  test('is the one that the environment names, though not for a path that leads nowhere', () => {
    const [cwd, env] = [folder('app'), { ...process.env, CLAUDE_CODE_PROJECT_DIR_NAME: 'garden' }];
    const s = ranIn(cwd);
    fs.renameSync(folderOf(cwd), path.join(configDir(), 'projects/garden'));
    expect([ids(['doctor'], { cwd, env }), cdce(['fix', home('typo')], { cwd, env }).status]).toEqual([[s.id], 2]);
    const other = ranIn(home('other'));
    expect(cdceJson(['move', other.id, '--cwd', cwd], { env }).moved[0].to).toBe(
      path.join(configDir(), `projects/garden/${other.id}.jsonl`),
    );
  });

  test('has a composed name on macOS alone', () => {
    expect(['darwin', 'linux'].map((system) => clientPath(home('cafe\u0301'), system))).toEqual([
      home('caf\u00e9'),
      home('cafe\u0301'),
    ]);
  });
});

describe('the cleanup', () => {
  const days = (cleanupPeriodDays) => ({ cleanupPeriodDays });

  test("goes by managed, then local, then project, then the user's settings", () => {
    const [cwd, managed] = [folder('app'), folder('managed')];
    const files = [
      path.join(configDir(), 'settings.json'),
      ...['settings.json', 'settings.local.json'].map((name) => path.join(cwd, '.claude', name)),
      ...['managed-settings.json', 'managed-settings.d/10.json', 'managed-settings.d/20.json'].map((name) =>
        path.join(managed, name),
      ),
    ];
    for (const [nth, file] of files.entries()) {
      write(file, days(50 - nth));
      expect(retentionFor(configDir(), cwd, managed).days).toBe(50 - nth);
    }
  });

  test('is announced for each project by its own setting, and spares Desktop', async () => {
    const [short, long, plain] = ['short', 'long', 'plain'].map(folder);
    const setting = write(path.join(short, '.claude/settings.local.json'), days(10));
    write(path.join(long, '.claude/settings.json'), days(365));
    const desktop = ranIn(plain, 'desktop', (s) =>
      s.turn().map((line) => Object.assign(line, { entrypoint: 'claude-desktop' })),
    );
    const sessions = [ranIn(short), ranIn(long), ranIn(plain), desktop];
    for (const [nth, { file }] of sessions.entries()) daysOld(file, nth ? 28 : 5);
    const told = async () =>
      Promise.all(sessions.map(async ({ file }) => (await notesOf(file, 'retention'))[0]?.message));
    expect(await told()).toEqual([
      expect.stringContaining(setting),
      undefined,
      expect.stringContaining('in 2 days'),
      undefined,
    ]);
    write(path.join(configDir(), 'settings.json'), { desktopSessionCleanupPeriodDays: 32 });
    expect((await told())[3]).toContain('in 4 days; raise "desktopSessionCleanupPeriodDays"');
  });

  test('is named for a deleted id, with the prompts that survive and any backup', async () => {
    const s = brokenSession();
    const file = install(s);
    const stderr = () => cdce(['doctor', s.id.slice(0, 8)]).stderr;
    write(historyFile(), prompt('/srv/garden', 1, { sessionId: s.id }) + prompt('/srv/garden', 2, { display: s.id }));
    fs.rmSync(file);
    expect(stderr()).toMatch(/cleanup.*30 days.*no backup.*1 prompt.*history\.jsonl.*typed at 1\n$/s);
    await repair(install(s));
    fs.rmSync(file);
    expect(cdce(/`cdce (undo \w+)`/.exec(stderr())[1].split(' ')).status).toBe(0);
    expect(read(file)).toBe(String(s.bytes));
  });
});
