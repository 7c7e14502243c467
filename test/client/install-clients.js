import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const VERSIONS = ['2.1.114', '2.1.358'];
const PACKAGE = `@anthropic-ai/claude-code-${process.platform}-${process.arch}`;

const prefixOf = (version) => path.join(os.tmpdir(), 'cdce-clients', version);
export const binaryOf = (version) =>
  path.join(prefixOf(version), 'node_modules', PACKAGE, process.platform === 'win32' ? 'claude.exe' : 'claude');

/** Pinned copies from npm. A client installed on this machine is never run. */
export default function setup() {
  for (const version of VERSIONS.filter((wanted) => !fs.existsSync(binaryOf(wanted)))) {
    const args = ['install', '--prefix', prefixOf(version), '--ignore-scripts', `${PACKAGE}@${version}`];
    execFileSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: 'inherit' });
  }
}
