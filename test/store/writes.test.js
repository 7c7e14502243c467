import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { repair } from '../../src/index.ts';
import { backupsOf } from '../../src/operations/history.ts';
import { startTicksOf } from '../../src/store/processes.ts';
import { BACKUP_POLICY } from '../../src/store/prune.ts';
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
  ROOT,
  read,
  sentTags,
  session,
  start,
  write,
} from '../support/harness.js';
import { overlongSession } from '../support/long-session.js';

const s = brokenSession();
const OLD = String(s.bytes);
const NEW = String((await repair(s.bytes)).output);
const isLinux = process.platform === 'linux';

/** Runs `check` after the command has met the mishap at each step of its write in turn. */
function atEveryStep(mishap, args, prepare, check) {
  let step = 1;
  for (; ; step++) {
    fs.rmSync(configDir(), { recursive: true, force: true });
    const file = install(s);
    prepare(file);
    const env = { ...process.env, INTERFERE_AT: step, INTERFERE_WITH: mishap, INTERFERE_FILE: file };
    const result = cdce([...args, file], {
      node: ['--import', new URL('../support/interfere.js', import.meta.url).href],
      env,
    });
    if (!fs.existsSync(`${file}.hit`)) break;
    fs.rmSync(`${file}.hit`);
    check(file, result);
  }
  expect(step).toBeGreaterThan(5);
}

describe('a write that is interrupted', () => {
  test.runIf(isPosix).each(['SIGKILL', 'SIGINT'])(
    'by %s leaves the old or the new file, and blocks nothing',
    (signal) => {
      atEveryStep(
        signal,
        ['fix'],
        () => {},
        (file) => {
          const wasOld = read(file) === OLD;
          expect([OLD, NEW]).toContain(read(file));
          expect([cdce(['fix', file]).status, read(file)]).toEqual([0, NEW]);
          if (wasOld) expect(filesUnder(path.dirname(file))).toEqual([path.basename(file)]);
          expect([cdce(['undo', file]).status, read(file)]).toEqual([0, OLD]);
        },
      );
    },
  );

  test.runIf(isPosix)('during an undo can be run again', () => {
    atEveryStep(
      'SIGKILL',
      ['undo'],
      (file) => cdce(['fix', file]),
      (file) => {
        cdce(['undo', file]);
        expect(read(file)).toBe(OLD);
      },
    );
  });

  test('by a full disk names the cause, and leaves nothing behind', () => {
    atEveryStep(
      'ENOSPC',
      ['fix'],
      () => {},
      (file, { status, stderr }) => {
        if (!status) return expect(read(file)).toBe(NEW);
        expect([status, stderr, read(file)]).toEqual([2, expect.stringContaining('the disk is full'), OLD]);
        expect(filesUnder(configDir())).toHaveLength(1);
      },
    );
  });

  test('by a client that appends loses none of its bytes', () => {
    atEveryStep(
      'append',
      ['fix'],
      () => {},
      (file, { status, stderr }) => {
        expect(read(file)).toBe(`${status ? OLD : NEW}{"type":"mode","mode":"said meanwhile"}\n`);
        expect(stderr).toMatch(status ? /changed while/ : /^$/);
      },
    );
  });

  test('by other runs of fix repairs once', async () => {
    const file = install(s);
    const runs = [1, 2, 3, 4].map(() => start(['fix', file]));
    for (const { status, output } of runs)
      expect(output.stderr + ((await status) ? output.stderr : 'fine')).toMatch(/changed while|fine/);
    expect([read(file), backupsOf([file], configDir()).length]).toEqual([NEW, 1]);
  });
});

describe.runIf(isPosix)('places', () => {
  test('a read-only folder', () => {
    const file = write(home('locked/a.jsonl'), OLD);
    // Root may write anywhere, so it runs as nobody, on a copy that nobody can read.
    const asNobody = process.getuid() === 0 ? { uid: 65534, gid: 65534, cli: home('app/dist/cli.js') } : {};
    for (const name of ['dist', 'package.json'])
      fs.cpSync(path.join(ROOT, name), home('app', name), { recursive: true });
    for (const open of [home(), home('..')]) fs.chmodSync(open, 0o777);
    fs.chmodSync(home('locked'), 0o555);
    const { status, stderr } = cdce(['fix', file], asNobody);
    fs.chmodSync(home('locked'), 0o755);
    expect([status, stderr, read(file)]).toEqual([2, expect.stringContaining('permission denied'), OLD]);
  });

  test.runIf(fs.existsSync('/dev/shm'))('a config folder on another file system', ({ onTestFinished }) => {
    process.env.CLAUDE_CONFIG_DIR = fs.mkdtempSync('/dev/shm/cdce-test-');
    onTestFinished(() => fs.rmSync(configDir(), { recursive: true }));
    const file = write(home(`${s.id}.jsonl`), OLD);
    expect([cdce(['fix', file]).status, read(file)]).toEqual([0, NEW]);
    expect([cdce(['move', file, '--cwd', folder('new')]).status, fs.existsSync(file)]).toEqual([0, false]);
    expect([cdce(['undo', s.id]).status, cdce(['undo', file]).status, read(file)]).toEqual([0, 0, OLD]);
  });

  test('a symbolic link stays one, the mode stays, the time is not backdated, and the backup is private', async () => {
    const real = write(home('real.jsonl'), OLD);
    fs.chmodSync(real, 0o640);
    fs.utimesSync(real, 1000, 1000);
    fs.symlinkSync(real, home('link.jsonl'));
    const { backup } = await repair(home('link.jsonl'));
    expect([
      fs.readlinkSync(home('link.jsonl')),
      read(real),
      fs.statSync(real).mode & 0o777,
      fs.statSync(backup).mode & 0o777,
    ]).toEqual([real, NEW, 0o640, 0o600]);
    expect(fs.statSync(real).mtimeMs).toBeGreaterThan(1e12);
  });

  test('a hard link keeps the old content, and the report says so', () => {
    fs.linkSync(write(home('a.jsonl'), OLD), home('b.jsonl'));
    expect(cdce(['fix', 'a.jsonl']).stdout).toContain('1 other hard link');
    expect([read(home('a.jsonl')), read(home('b.jsonl'))]).toEqual([NEW, OLD]);
  });

  test('a FIFO and a symlink loop are named, and a folder that holds itself is walked once', () => {
    execFileSync('mkfifo', [home('pipe.jsonl')]);
    fs.symlinkSync('loop.jsonl', home('loop.jsonl'));
    expect(cdce(['fix', 'pipe.jsonl'])).toMatchObject({ status: 2, stderr: expect.stringContaining('FIFO') });
    expect(cdce(['fix', 'loop.jsonl'])).toMatchObject({ status: 2, stderr: expect.stringContaining('form a loop') });
    write(home('tree/a.jsonl'), OLD);
    fs.symlinkSync('.', home('tree/again'));
    expect(cdceJson(['doctor', 'tree']).files).toHaveLength(1);
  });
});

describe('an open client', () => {
  const fixWith = (entry) => {
    write(path.join(configDir(), 'sessions/1.json'), {
      sessionId: s.id,
      startedAt: Date.now(),
      pid: process.pid,
      ...entry,
    });
    return cdce(['fix', install(s)]);
  };

  test('is refused, with the way out', () => {
    expect(fixWith({ procStart: startTicksOf(process.pid) })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/open in Claude Code.*Quit/),
    });
    expect(cdce(['move', s.id, '--cwd', folder('new')]).status).toBe(2);
    expect(cdce(['fix', s.id, '--out', 'copy.jsonl']).status).toBe(0);
  });

  test('that has died, or has another session open, is no obstacle', () => {
    expect([
      fixWith({ pid: spawnSync(process.execPath, ['-v']).pid }).status,
      fixWith({ sessionId: 'another' }).status,
    ]).toEqual([0, 0]);
  });

  test.runIf(isLinux)('whose pid has been reused is no obstacle', () => {
    expect([fixWith({ procStart: '1' }).status, fixWith({ startedAt: Date.now() - 86_400_000 }).status]).toEqual([
      0, 0,
    ]);
  });
});

describe('undo', () => {
  const goOn = (file) => {
    const later = session('later', (later) => {
      later.tip = JSON.parse(read(file).trim().split('\n').at(-1)).uuid;
      later.ask('say-999');
    });
    fs.appendFileSync(file, later.bytes);
    return String(later.bytes);
  };

  test('goes back step by step, and keeps what was said since', () => {
    const file = install(s);
    cdce(['fix', file]);
    const said = goOn(file);
    cdce(['fix', file, '--leaf', s.lines[5].uuid]);
    expect(cdceJson(['undo', file, '--list']).backups).toHaveLength(2);
    expect([cdce(['undo', file]).status, cdce(['undo', file]).stdout, read(file)]).toEqual([
      0,
      expect.stringContaining('are kept'),
      OLD + said,
    ]);
  });

  test('of a trim hangs later words from the history', () => {
    const long = overlongSession();
    const file = install(long);
    cdce(['trim', file]);
    goOn(file);
    cdce(['undo', file]);
    expect(sentTags(read(file)).sort()).toEqual([...long.expected, 'say-999']);
  });

  test.each([
    ['a damaged backup', ({ path: dataPath }) => write(dataPath, OLD.replace('Prompt', 'Promtp')), 'backup is damaged'],
    ['a missing backup', ({ path: dataPath }) => fs.rmSync(dataPath), 'backup is damaged'],
    ['a damaged record', (backup) => write(path.join(backup.path, '../record.json'), '{'), 'backup is damaged'],
    [
      'a session that something else rewrote',
      (_, file) => write(file, NEW.replace('Prompt', 'Edited')),
      'would discard',
    ],
  ])('refuses %s', (_, spoil, cause) => {
    const file = install(s);
    cdce(['fix', file]);
    spoil(backupsOf([file], configDir())[0], file);
    const before = read(file);
    expect([cdce(['undo', file]), read(file)]).toMatchObject([
      { status: 2, stderr: expect.stringContaining(cause) },
      before,
    ]);
  });

  test('brings back a session that has been deleted', () => {
    const file = install(s);
    cdce(['fix', file]);
    fs.rmSync(file);
    expect([cdce(['undo', s.id]).status, read(file)]).toEqual([0, OLD]);
  });

  test('backups stop growing, and --prune keeps the newest', async () => {
    for (let round = 0; round < BACKUP_POLICY.count + 2; round++)
      await repair(install(brokenSession('broken', `Round ${round}`)));
    expect(cdceJson(['undo', s.id, '--prune']).deleted).toBe(BACKUP_POLICY.count - 1);
    expect(read(cdceJson(['undo', s.id, '--list']).backups[0].path)).toContain(`Round ${BACKUP_POLICY.count + 1}`);
  });
});
