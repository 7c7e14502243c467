import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { isRunning } from '../../src/store/processes.ts';
import { eventually, watcherEnd } from '../support/guard.js';
import { configDir, home, write } from '../support/harness.js';
import { binaryOf } from './install-clients.js';
import { standIn } from './stand-in.js';

/** Starts the interactive client in a tmux server of its own, against the stand-in. */
export async function openClient(version, cwd, args, variables) {
  const { requests, env, close } = await standIn({ home: home(), configDir: configDir() });
  write(path.join(configDir(), '.claude.json'), {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY] },
    projects: { [cwd]: { hasTrustDialogAccepted: true } },
  });
  const tmux = (...words) =>
    execFileSync('tmux', ['-u', '-S', home('tmux'), '-f', '/dev/null', ...words], {
      encoding: 'utf8',
      env: { ...env, ...variables },
    });
  const size = ['-x', '200', '-y', '80'];
  const pid = Number(tmux('new', '-dPF', '#{pane_pid}', ...size, '-c', cwd, binaryOf(version), ...args));
  const screen = () => tmux('capture-pane', '-pJ');
  const see = (pattern) => eventually(() => [expect(screen()).toMatch(pattern), screen().match(pattern)][1]);

  async function end(action) {
    const ended = watcherEnd(pid);
    if (isRunning({ pid })) await action();
    await eventually(() => expect(isRunning({ pid })).toBe(false));
    await ended();
    close();
  }

  /** The client drops keys while it is starting or resuming, so they are typed until they show. */
  async function type(line) {
    const isEchoed = () =>
      expect(
        screen()
          .split(/─{20,}/)
          .at(-2),
      ).toContain(line.replace(/^!/, '').slice(0, 60));
    for (let tries = 0; tries < 10; tries++) {
      tmux('send-keys', 'C-u', ';', 'send-keys', '-l', line);
      if (
        await vi.waitFor(isEchoed, 3000).then(
          () => true,
          () => false,
        )
      )
        return tmux('send-keys', 'Enter');
    }
    isEchoed();
  }

  const kill = () => end(() => process.kill(pid, 'SIGKILL'));
  onTestFinished(kill);
  return {
    see,
    screen,
    type,
    press: (key) => tmux('send-keys', key),
    requests,
    kill,
    quit: () => end(() => type('/exit')),
    /** Sends a prompt, waits for the reply, and returns the request. */
    async ask(prompt) {
      await type(prompt);
      await see(new RegExp(`${prompt}[^]*Noted\\.`));
      return requests.findLast((messages) => messages.length > 1 && JSON.stringify(messages).includes(prompt));
    },
  };
}
