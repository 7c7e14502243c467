import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { repair } from '../../src/index.ts';
import { backupsOf } from '../../src/operations/history.ts';
import { recover } from '../../src/operations/recover.ts';
import { longChat } from '../support/chat-builder.js';
import { putBack, snapshot } from '../support/crashes.js';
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
  start,
  write,
} from '../support/harness.js';
import { family, projects } from '../support/projects.js';

const s = brokenSession();
const OLD = String(s.bytes);
const NEW = String((await repair(s.bytes)).output);

/** Runs `check` after the built command has met the mishap at each step of its write in turn, or at every so many. */
async function atSteps({ mishap, args, file, stride = 1 }, check) {
  const start = snapshot(configDir());
  let step = 1;
  for (; ; step += stride) {
    putBack(configDir(), start);
    const env = {
      ...process.env,
      INTERFERE_AT: step,
      INTERFERE_WITH: mishap,
      INTERFERE_FILE: file,
      INTERFERE_HIT: home('hit'),
    };
    const result = cdce(args, { node: ['--import', new URL('../support/interfere.js', import.meta.url).href], env });
    if (!fs.existsSync(home('hit'))) break;
    fs.rmSync(home('hit'));
    await check(result);
  }
  expect(step).toBeGreaterThan(10);
}

/** What a command makes of the projects, which are then put back. */
function endsOf(args) {
  const [start, before] = [snapshot(configDir()), projects()];
  cdce(args);
  const after = projects();
  putBack(configDir(), start);
  return [before, after];
}

describe('a write that is interrupted', () => {
  function moveOfThree() {
    for (const seed of 'abc') family(seed);
    return ['move', home('old'), '--cwd', folder('new')];
  }

  test.runIf(isPosix)('by SIGKILL blocks nothing, and is all old or all new after the next run', async () => {
    const args = moveOfThree();
    const ends = endsOf(args);
    await atSteps({ mishap: 'SIGKILL', args, stride: 4 }, async ({ signal }) => {
      await recover(configDir());
      expect([signal, ends]).toEqual(['SIGKILL', expect.arrayContaining([projects()])]);
    });
  });

  test.runIf(isPosix)('by Ctrl-C is all old or all new at once', async () => {
    const args = moveOfThree();
    const sessionsIn = (state) => Object.entries(state).filter(([name]) => name.endsWith('.jsonl'));
    const ends = endsOf(args);
    await atSteps({ mishap: 'SIGINT', args, stride: 4 }, async ({ signal }) => {
      expect(signal).toBe('SIGINT');
      expect(ends.map(sessionsIn)).toContainEqual(sessionsIn(projects()));
      await recover(configDir());
      expect(ends).toContainEqual(projects());
    });
  });

  test.runIf(isPosix)('by Ctrl-C leaves no journal or temporary file, from its first step on', async () => {
    const importing = (count) => ['convert', write(home('a.json'), longChat('a', count, 1800)), '--max-tokens', '2000'];
    cdce(importing(8));
    await atSteps({ mishap: 'SIGINT', args: importing(10), stride: 2 }, ({ signal }) => {
      expect([signal, filesUnder(configDir()).filter((name) => /pending|\.tmp$/.test(name))]).toEqual(['SIGINT', []]);
    });
  });

  test('by a full disk names the cause, and leaves nothing behind', async () => {
    const args = ['fix', family().id];
    const before = [projects(), filesUnder(configDir())];
    await atSteps({ mishap: 'ENOSPC', args }, ({ status, stdout, stderr }) => {
      expect([status, stdout, stderr]).toEqual([
        2,
        expect.not.stringContaining('done'),
        expect.stringContaining('the disk is full'),
      ]);
      expect([projects(), filesUnder(configDir())]).toEqual(before);
    });
  });

  test('by a client that appends loses none of its bytes', async () => {
    const file = install(s);
    await atSteps({ mishap: 'append', args: ['fix', file], file }, ({ status, stderr }) => {
      expect(read(file)).toBe(`${status ? OLD : NEW}{"type":"mode","mode":"said meanwhile"}\n`);
      expect(stderr).toMatch(status ? /changed while/ : /^$/);
    });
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
