import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { repair } from '../../src/index.ts';
import { startTicksOf } from '../../src/store/processes.ts';
import { brokenSession, cdce, folder, install } from '../support/harness.js';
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
