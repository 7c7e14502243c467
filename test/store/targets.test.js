import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { brokenSession, cdce, cdceJson, configDir, folder, home, install, session, write } from '../support/harness.js';

const titled = (title) => session(title, (s) => [s.turn(), s.meta('custom-title', { customTitle: title })]);

describe('targets', () => {
  test("no target is this folder's project, --all is every project, and the worst comes first", () => {
    install(titled('Fine here'), folder('here'));
    const broken = brokenSession();
    const file = install(broken, home('there'));
    write(
      file.replace('.jsonl', '/subagents/agent-a.jsonl'),
      session('agent', (s) => s.turn(), { isSidechain: true }).bytes,
    );
    expect(cdceJson(['doctor'], { cwd: home('here') }).files.map(({ title }) => title)).toEqual(['Fine here']);
    expect(cdce(['doctor', '--all']).stdout).toMatch(
      /^\w{8} +Broken timer \(\+1 subagent\) +garden .*1 error\n.*parent-chain.*\n.*Fine here.*ok\n\n2 sessions/,
    );
    expect(
      cdceJson(['fix', '--all'])
        .files.filter(({ written }) => written)
        .map(({ id }) => id),
    ).toEqual([broken.id]);
  });

  test('an ambiguous or unknown target lists the candidates, and a write never goes by part of a title', () => {
    for (const title of ['Checkout flow', 'Checkout tests']) install(titled(title));
    expect(cdce(['doctor', 'checkout'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/matches 2 sessions.*\n.*Checkout.*\n.*Checkout/),
    });
    expect(cdce(['doctor', 'chekout flw'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/Near matches:\n.*Checkout flow/),
    });
    expect([cdce(['doctor', 'flow']).status, cdce(['fix', 'flow']).status, cdce(['fix']).status]).toEqual([0, 2, 2]);
  });

  test('one unreadable file does not stop the rest, and an empty one in a project is normal', () => {
    const file = install(titled('Fine'));
    write(path.join(path.dirname(file), 'empty.jsonl'), '');
    expect(cdce(['doctor', '--all']).status).toBe(0);
    write(path.join(path.dirname(file), 'binary.jsonl'), Buffer.of(1, 2, 3));
    expect(cdce(['doctor', '--all'])).toMatchObject({
      status: 2,
      stdout: expect.stringContaining('Fine'),
      stderr: expect.stringContaining('binary file'),
    });
  });

  test('a note names the sessions that cleanup deletes within a week', () => {
    const old = new Date(Date.now() - 26 * 86_400_000);
    fs.utimesSync(install(titled('Old one')), old, old);
    install(titled('New one'));
    expect(cdce(['doctor', '--all']).stdout).toMatch(/deletes 1 session.*cleanupPeriodDays.*\n.*Old one/);
    write(path.join(configDir(), 'settings.json'), { cleanupPeriodDays: 365 });
    expect(cdce(['doctor', '--all']).stdout).not.toContain('cleanup');
  });

  test("a session's own logs are passed over, but a folder above the target may have any name", () => {
    const file = write(home('memory/sessions/a.jsonl'), brokenSession().bytes);
    write(home('memory/sessions/a/tool-results/log.jsonl'), '{"level":"info"}\n');
    expect(cdceJson(['doctor', home('memory/sessions')]).files.map((report) => report.path)).toEqual([file]);
  });

  test('odd file names work, after -- too', () => {
    for (const name of ['-x.jsonl', '007', "it's 庭.jsonl"]) {
      write(home(name), brokenSession().bytes);
      expect(cdce(['fix', '--', name]).status).toBe(0);
    }
  });
});
