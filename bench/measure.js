import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const CLI = path.join(import.meta.dirname, '../dist/cli.js');
const LIBRARY = path.join(import.meta.dirname, '../dist/index.js');

export const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cdce-bench-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true })).on('SIGINT', () => process.exit(130));
export const at = (...names) => path.join(scratch, ...names);
const [CONFIG, PEAK] = [at('config'), at('peak')];
export const env = { PATH: process.env.PATH, HOME: scratch, USERPROFILE: scratch, CLAUDE_CONFIG_DIR: CONFIG };

const notePeak = `require('fs').writeFileSync(${JSON.stringify(PEAK)}, String(process.resourceUsage().maxRSS))`;
fs.writeFileSync(at('peak.cjs'), `process.on('exit', () => ${notePeak})`);

/** Runs Node to its end. `meanwhile` is given the process. */
export async function time(args, meanwhile) {
  const started = performance.now();
  const child = spawn(process.execPath, ['-r', at('peak.cjs'), ...args], {
    env,
    cwd: scratch,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const said = [];
  child.stderr.on('data', (chunk) => said.push(chunk));
  const [[status]] = await Promise.all([once(child, 'close'), meanwhile?.(child)]);
  if (status !== 0 && status !== 1) throw new Error(`${args.slice(1, 3).join(' ')} failed: ${said.join('')}`);
  return { ms: performance.now() - started, mib: Math.round(fs.readFileSync(PEAK, 'utf8') / 1024) };
}

export const filesIn = (input) =>
  fs.statSync(input).isDirectory() ? fs.readdirSync(input).flatMap((name) => filesIn(path.join(input, name))) : [input];

/** Starts from a new config folder, and returns the target. Sessions are copied into it, and flushed so that no run waits for them. */
function staged(input) {
  for (const name of ['config', 'out']) fs.rmSync(at(name), { recursive: true, force: true });
  fs.mkdirSync(at('out'));
  if (!input || input.endsWith('.json')) return input;
  const target = path.join(CONFIG, 'projects', input.endsWith('.jsonl') ? '-srv-garden/session.jsonl' : '');
  fs.cpSync(input, target, { recursive: true });
  for (const file of filesIn(target)) {
    const fd = fs.openSync(file, 'r+');
    fs.fsyncSync(fd);
    fs.closeSync(fd);
  }
  return target;
}

/** Times one of `COMMANDS` on an input, through the command line or else the library. */
export async function timeCommand({ words, call, first, meanwhile }, input, isLibrary = false) {
  const target = staged(input);
  // The cache passes over a file that was written a moment ago.
  if (first) await new Promise((done) => setTimeout(done, 100)).then(() => time([CLI, ...first(target)]));
  if (!isLibrary) return time([CLI, ...words(target)], meanwhile);
  const [name, ...args] = call(target);
  const script = `require(${JSON.stringify(LIBRARY)}).${name}(...${JSON.stringify(args)}).catch((error) => {
    console.error(error.message);
    process.exitCode = 2;
  })`;
  return time(['-e', script]);
}

/** Makes an input once, when it is first needed. */
export function lazily(name, make) {
  return () => (fs.existsSync(at('inputs', name)) ? at('inputs', name) : make(at('inputs', name)));
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

export function heading(first, ...others) {
  console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0].model}\n`);
  row(first, ...others);
  row('---', ...others.map(() => '--:'));
}
