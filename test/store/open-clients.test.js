import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { repair } from '../../src/index.ts';
import { startTicksOf } from '../../src/store/processes.ts';
import { fakeClient } from '../support/guard.js';
import { brokenSession, cdce, cdceJson, folder, home, install, isPosix, session } from '../support/harness.js';
import { family, openInClient, projects } from '../support/projects.js';

const s = brokenSession();
const isLinux = process.platform === 'linux';
const deadPid = spawnSync(process.execPath, ['-v']).pid;

function fixWith(entry) {
  openInClient(s.id, entry);
  return repair(install(s)).then(
    () => 'written',
    ({ message }) => message,
  );
}

test('an open session is refused, subagent and all, with the way out', () => {
  const { id } = family();
  const before = projects();
  openInClient(id, { procStart: startTicksOf(process.pid) });
  expect(cdce(['fix', id])).toMatchObject({ status: 2, stderr: expect.stringMatching(/open in Claude Code.*Quit/) });
  expect(cdce(['move', id, '--cwd', folder('new')]).status).toBe(2);
  expect([cdce(['fix', id, '--out', 'copy.jsonl']).status, projects()]).toEqual([0, before]);
});

test('a client that has died, or has another session open, is no obstacle', async () => {
  expect([await fixWith({ pid: deadPid }), await fixWith({ sessionId: 'another' })]).toEqual(['written', 'written']);
});

test.runIf(isLinux)('nor is one whose pid has been reused, or that died in this namespace', async () => {
  const pidDomain = `linux:0:${fs.readlinkSync('/proc/self/ns/pid')}`;
  for (const entry of [{ procStart: '1' }, { startedAt: Date.now() - 86_400_000 }, { pid: deadPid, pidDomain }])
    expect(await fixWith(entry)).toBe('written');
});

test.runIf(isLinux).each(['darwin', 'win32:HOST', 'linux:0:pid:[1]'])(
  'a pid from %s counts as running',
  async (pidDomain) => {
    expect(await fixWith({ pid: deadPid, pidDomain })).toMatch(/open in Claude Code.*another machine.*delete/);
  },
);

test.runIf(isPosix).each([[['-r', s.id]], [[`--resume=${s.id}`, '-p', 'Go on.']], [['-c']]])(
  'an old client that was started with %j holds the session, whatever its entry says',
  (args) => {
    const file = install(s);
    fakeClient({ isOld: true, args }).enter('another', { cwd: home('project') });
    expect(cdce(['fix', file])).toMatchObject({ status: 2, stderr: expect.stringContaining(`/resume ${s.id}`) });
  },
);

test('an old client holds a session that it began by /clear, and no other of its project', () => {
  const stamp = { timestamp: new Date(Date.now() + 1000).toISOString() };
  const cleared = session('cleared', (c) => [c.ask('<command-name>/clear</command-name>'), c.reply()], stamp);
  cleared.turn()[0].parentUuid = cleared.newId();
  openInClient('another', { cwd: home('project'), startedAt: Date.now() - 1000 });
  expect([cdce(['fix', install(cleared)]).status, cdce(['fix', install(s)]).status]).toEqual([2, 0]);
});

test("`current` is the nearest client's session, else the one that the environment names", () => {
  const other = session('other', (o) => o.turn());
  for (const each of [s, other]) install(each);
  const env = { ...process.env, CLAUDE_CODE_SESSION_ID: other.id };
  const current = () => cdceJson(['doctor', '--all'], { env }).files.flatMap((file) => (file.isCurrent ? file.id : []));
  expect(cdce(['doctor', 'current'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('outside Claude Code'),
  });
  expect([current(), cdce(['doctor', 'current'], { env }).stdout]).toEqual([
    [other.id],
    expect.stringContaining('(current)'),
  ]);
  if (!isPosix) return;
  openInClient(s.id, { procStart: startTicksOf(process.pid), pidDomain: process.platform });
  expect(current()).toEqual([s.id]);
  expect(cdce(['fix', 'current'], { env }).stderr).toMatch(new RegExp(`/clear.*/resume ${s.id}`));
});
