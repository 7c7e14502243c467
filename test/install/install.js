import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { folder, home, ROOT } from '../support/harness.js';

export const npm = (args, cwd) =>
  execFileSync(process.execPath, [process.env.npm_execpath, ...args], { cwd, encoding: 'utf8' });

/** Packs the project, and installs it under `global` in the scratch home. Returns the tarball. */
export function installGlobally() {
  npm(['pack', '--silent', '--pack-destination', folder('pack')], ROOT);
  const tarball = home('pack', fs.readdirSync(home('pack'))[0]);
  npm(['install', '--global', '--prefix', home('global'), tarball], home());
  return tarball;
}
