import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { isRunning, startTicksOf } from '../../src/store/processes.ts';
import { configDir, read, write } from './harness.js';

export const settingsFile = () => path.join(configDir(), 'settings.json');
export const settings = () => JSON.parse(read(settingsFile()));
export const guardFile = (...parts) => path.join(configDir(), 'cdce/guard', ...parts);
export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 25 });
export const offeredId = (message) => /\/resume (\S{36})/.exec(message)[1];
export const beside = (file, id) => path.join(path.dirname(file), `${id}.jsonl`);
export const sessionsBeside = (file) => fs.readdirSync(path.dirname(file)).filter((name) => name.endsWith('.jsonl'));

/** Runs a hook's command as the client does, with no PATH. */
export const runHook = (command, input, env) =>
  spawnSync('/bin/sh', ['-c', command], {
    input: typeof input === 'string' ? input : JSON.stringify(input),
    encoding: 'utf8',
    env: { HOME: process.env.HOME, CLAUDE_CONFIG_DIR: configDir(), PATH: '', ...env },
  });

export const commandFor = (event) => settings().hooks[event].at(-1).hooks[0].command;

/** Waits until the watcher of a client that has ended is gone too. */
export const watcherEnd = (pid) => {
  const { watcher } = fs.existsSync(guardFile(`clients/${pid}.json`))
    ? JSON.parse(read(guardFile(`clients/${pid}.json`)))
    : {};
  return () => eventually(() => expect(Boolean(watcher && isRunning(watcher))).toBe(false));
};

/** A process that stands for a client: it has an entry, calls the hooks, and can be killed. */
export function fakeClient({ isOld = false, args = [] } = {}) {
  const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)', '--', ...args]);
  const { pid } = child;
  const [closed, startedAt] = [once(child, 'close'), Date.now()];
  const client = {
    pid,
    enter(sessionId, fields) {
      const marks = isOld ? {} : { procStart: startTicksOf(pid), pidDomain: process.platform };
      write(path.join(configDir(), `sessions/${pid}.json`), { pid, sessionId, startedAt, ...marks, ...fields });
    },
    /** Returns what the user is shown. */
    hook(event, file, fields) {
      const input = {
        hook_event_name: event,
        session_id: path.basename(file, '.jsonl'),
        transcript_path: file,
        ...fields,
      };
      const { status, stdout, stderr } = runHook(commandFor(event).replace('$PPID', pid), input);
      expect([status, stderr]).toEqual([0, '']);
      return stdout && JSON.parse(stdout).systemMessage;
    },
    resume(file) {
      client.enter(path.basename(file, '.jsonl'));
      return client.hook('SessionStart', file, { source: 'resume' });
    },
    async kill() {
      const ended = watcherEnd(pid);
      child.kill('SIGKILL');
      await closed;
      await ended();
    },
  };
  onTestFinished(client.kill);
  return client;
}
