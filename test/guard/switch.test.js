import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { commandFor, fakeClient, guardFile, runHook, settings, settingsFile } from '../support/guard.js';
import {
  brokenSession,
  cdce,
  cdceJson,
  folder,
  home,
  install,
  isPosix,
  ROOT,
  read,
  session,
  write,
} from '../support/harness.js';

const theirs = { matcher: '*', hooks: [{ type: 'command', command: 'say done' }] };
const guard = (action, options) => cdce(['guard', action], options);

/** A copy of the built package, as an installation. */
function installed(name) {
  for (const part of ['dist', 'hooks', 'package.json'])
    fs.cpSync(path.join(ROOT, part), home(name, part), { recursive: true });
  return { cli: home(name, 'dist/cli.js') };
}

describe.runIf(isPosix)('on and off', () => {
  test.each([
    [
      'other hooks',
      JSON.stringify({ hooks: { Stop: [theirs], PreToolUse: [theirs] }, cleanupPeriodDays: 90 }, null, 4),
    ],
    ['odd bytes', '\ufeff{\r\n\t"2": [1,2,  3],\r\n\t"1": 12345678901234567890,\r\n\t"cleanupPeriodDays": 9e1\r\n}'],
    ['an empty "hooks"', '{"hooks":{},"cleanupPeriodDays":90}'],
    ['an empty event', '{"hooks":{"Stop":[]},"cleanupPeriodDays":90}\n'],
  ])('settings with %s come back byte for byte, however often each is run', (_, text) => {
    write(settingsFile(), text);
    expect(guard('on').stdout).toContain('not been used for 90 days');
    const on = read(settingsFile());
    expect(on.match(/guard\/run\.sh/g)).toHaveLength(3);
    expect([guard('on').stdout, read(settingsFile())]).toEqual([expect.stringContaining('already'), on]);
    expect([guard('off').status, guard('off').status, read(settingsFile())]).toEqual([0, 0, text]);
  });

  test('retention is raised where none is chosen, and stays so', () => {
    expect(guard('on').stdout).toContain('Raised cleanupPeriodDays to 3650');
    expect(guard('off').stdout).toContain('stays at 3650, since lowering it would delete sessions');
    expect(settings()).toEqual({ cleanupPeriodDays: 3650 });
  });

  test('on says what a chosen retention will delete, and that earlier sessions are damaged', () => {
    write(settingsFile(), { cleanupPeriodDays: 10 });
    const old = new Date(Date.now() - 5 * 86_400_000);
    fs.utimesSync(install(session('old', (s) => s.turn())), old, old);
    install(brokenSession());
    expect(guard('on').stdout).toMatch(/1 of yours will go within a week[\s\S]*1 earlier session.*cdce fix --all/);
  });

  test("off keeps a hook that the user put beside cdce's, and the file's link and mode", () => {
    const real = write(home('dotfiles/settings.json'), '{}');
    fs.chmodSync(real, 0o640);
    fs.symlinkSync(real, path.join(folder('.claude'), 'settings.json'));
    guard('on');
    const edited = settings();
    edited.hooks.Stop[0].hooks.push(theirs.hooks[0]);
    write(real, edited);
    guard('off');
    expect(JSON.parse(read(real)).hooks).toEqual({ Stop: [{ hooks: theirs.hooks }] });
    expect([fs.lstatSync(settingsFile()).isSymbolicLink(), fs.statSync(real).mode & 0o777]).toEqual([true, 0o640]);
  });

  test.each(['{"env": {"KEY": secret}}', '{} // note', '[]', '{"hooks": []}', '{"hooks": {"Stop": {}}}'])(
    '%s is refused untouched',
    (text) => {
      write(settingsFile(), text);
      for (const action of ['on', 'off'])
        expect(guard(action)).toMatchObject({ status: 2, stderr: expect.stringMatching(/^(?!.*secret).*not touched/) });
      expect([read(settingsFile()), fs.existsSync(guardFile())]).toEqual([text, false]);
    },
  );

  test('off ends the watchers, and deletes a copy that was not taken up', async () => {
    guard('on');
    const [file, client] = [install(brokenSession()), fakeClient()];
    client.resume(file);
    guard('off');
    await client.kill();
    expect([fs.readdirSync(path.dirname(file)), read(file)]).toEqual([
      [path.basename(file)],
      String(brokenSession().bytes),
    ]);
  });
});

describe.runIf(isPosix)('finding cdce', () => {
  test('the hook works with odd paths and no PATH, and follows a link to a newer version', () => {
    process.env.CLAUDE_CONFIG_DIR = home("Al's $config");
    const link = (version) => {
      fs.rmSync(home('bin'), { recursive: true, force: true });
      fs.symlinkSync(installed(version).cli, path.join(folder('bin'), 'cdce'));
      fs.symlinkSync(home(version, 'dist/hook.cjs'), home('bin/cdce-hook'));
    };
    link("v 1's");
    guard('on', { cli: home('bin/cdce') });
    expect(fakeClient().resume(install(brokenSession('one')))).toContain('/resume');
    link('v 2');
    fs.rmSync(home("v 1's"), { recursive: true });
    expect(fakeClient().resume(install(brokenSession('two')))).toContain('/resume');
    expect(cdceJson(['guard', 'status'])).toMatchObject({ canRun: true, program: home('v 2/dist/hook.cjs') });
  });

  test('with cdce gone the hook is silent, and status says why', () => {
    guard('on', installed('gone'));
    fs.rmSync(home('gone'), { recursive: true });
    expect(runHook(commandFor('UserPromptSubmit'), {})).toMatchObject({ status: 0, stdout: '', stderr: '' });
    const { status, stdout } = guard('status', { env: { ...process.env, PATH: '' } });
    expect([status, stdout]).toEqual([
      1,
      expect.stringMatching(/cannot run: \w+ was not found[\s\S]*Failures:\n.*not found/),
    ]);
    fs.rmSync(guardFile('run.sh'));
    expect(runHook(commandFor('UserPromptSubmit'), {})).toMatchObject({ status: 0, stdout: '', stderr: '' });
  });

  test('status knows that hooks are disabled', () => {
    write(settingsFile(), { disableAllHooks: true });
    expect(guard('on')).toMatchObject({ status: 1, stdout: expect.stringContaining('disableAllHooks') });
  });

  test("the plugin's hooks are the same, and stand back for those in the settings", () => {
    const { hooks } = JSON.parse(read(path.join(ROOT, 'hooks/hooks.json')));
    const [file, client] = [install(brokenSession()), fakeClient()];
    const input = { hook_event_name: 'SessionStart', session_id: brokenSession().id, transcript_path: file };
    const env = { CLAUDE_PLUGIN_ROOT: ROOT, PATH: path.dirname(process.execPath) };
    const run = () => runHook(hooks.SessionStart[0].hooks[0].command.replace('$PPID', client.pid), input, env).stdout;
    expect(run()).toContain('/resume');
    guard('on');
    expect([run(), Object.keys(hooks)]).toEqual(['', Object.keys(settings().hooks)]);
  });
});

test("a user's own hook that names the guard's script stays", () => {
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'timeout 5 sh ~/.claude/cdce/guard/run.sh' }] }] };
  write(settingsFile(), { hooks });
  for (const action of ['on', 'off']) cdce(['guard', action]);
  expect(settings().hooks).toEqual(hooks);
});
