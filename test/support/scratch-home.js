// Runs before every test file: no test, and no process that one starts, can reach the real ~/.claude.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeEach } from 'vitest';

// npm still needs the user's registry settings and cache.
process.env.npm_config_userconfig ??= path.join(os.homedir(), '.npmrc');
process.env.npm_config_cache ??= path.join(os.homedir(), '.npm');

const root = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'cdce-test-')));

const inherited = () => Object.keys(process.env).filter((name) => /^CLAUDE/i.test(name));

function moveHome() {
  const home = fs.mkdtempSync(path.join(root, 'home-'));
  // A run from inside Claude Code inherits variables that name its session and folders.
  for (const name of inherited()) delete process.env[name];
  Object.assign(process.env, { HOME: home, USERPROFILE: home, CLAUDE_CONFIG_DIR: path.join(home, '.claude') });
  if (os.homedir() !== home || String(inherited()) !== 'CLAUDE_CONFIG_DIR')
    throw new Error('the tests could not move the home folder, so they must not run');
}

moveHome();
beforeEach(moveHome);
afterAll(() => fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
