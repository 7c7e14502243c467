// npm run bench -- [--mb 100] [--runs 5] [--only REGEX]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { chatFile, configFolder, exportFile, projectFolder, sessionFile } from './inputs.js';

const option = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({ options: { mb: option('100'), runs: option('5'), only: option('') } });
const bytes = values.mb * 1e6;
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'cdce-bench-'));
const at = (name) => path.join(scratch, name);
const here = (name) => path.join(import.meta.dirname, name);
const [CLI, WORK, PEAK] = [here('../dist/cli.js'), at('work/session.jsonl'), at('peak')];
/** The largest file that the yardstick can hold as one string. */
const YARDSTICK_BYTES = 500e6;

const made = new Map();
const lazily = (name, make) => () => made.get(name) ?? made.set(name, make(at(name))).get(name);
const session = (shape, size = bytes, isCut = false) =>
  lazily(`${shape}-${size}-${isCut}.jsonl`, (file) => sessionFile(file, shape, size, isCut));
const [ordinary, damaged, small] = [session('ordinary'), session('ordinary', bytes, true), session('ordinary', 3e6)];
const many = lazily('many', (folder) => configFolder(folder, bytes / 370_000, 360_000));
const thousands = lazily('thousands', (folder) => configFolder(folder, 5000, 1));
const project = (count) => lazily(`project-${count}`, (folder) => projectFolder(folder, count));
const chat = lazily('chat.json', (file) => chatFile(file, bytes / 10));
const account = lazily('export.json', (file) => exportFile(file, bytes));

const cli =
  (...words) =>
  (input) => [CLI, ...words.map((word) => (word === 'INPUT' ? input : word))];
const library = (name, target) => (input) => [
  '--input-type=module',
  '-e',
  `await (await import(${JSON.stringify(new URL('../dist/index.js', import.meta.url))})).${name}(${JSON.stringify(target ?? input)})`,
];
const SHAPED = {
  uncompacted: bytes,
  cjk: bytes,
  images: bytes,
  shortLines: bytes * 2.7,
  oneLine: bytes * 0.6,
  faults: bytes / 9,
};

/** Name, input, arguments, and a command to run first. A job that names WORK gets a fresh copy of its input there. */
const JOBS = [
  ['doctor', ordinary, cli('doctor', 'INPUT')],
  ['doctor, many sessions', many, cli('doctor', 'INPUT')],
  ['doctor, small', small, cli('doctor', 'INPUT')],
  ['doctor --strict', ordinary, cli('doctor', '--strict', 'INPUT')],
  ['fix', damaged, cli('fix', WORK)],
  ['undo', damaged, cli('undo', WORK), cli('fix', WORK)],
  ['strip-thinking', ordinary, cli('strip-thinking', WORK)],
  ['trim', ordinary, cli('trim', WORK, '--max-tokens', '25%')],
  ['trim, never compacted', session('uncompacted'), cli('trim', WORK)],
  ['trim, small', session('uncompacted', 3e6), cli('trim', WORK)],
  ['move', ordinary, cli('move', WORK, '--cwd', scratch)],
  ...[250, 2500].map((count) => [
    `move, ${count} sessions`,
    project(count),
    cli('move', '/srv/garden', '--cwd', scratch),
  ]),
  ['scrub --dry-run', ordinary, cli('scrub', 'INPUT', '--dry-run')],
  ['scrub', ordinary, cli('scrub', WORK, '--text', 'compost before')],
  ['find, a rare word', many, cli('find', 'zeppelin')],
  ['find, a word in every session', many, cli('find', 'the')],
  ['list', many, cli('list')],
  ['show', ordinary, cli('show', 'INPUT')],
  ['show --format html', ordinary, cli('show', 'INPUT', '--format', 'html')],
  ['anonymize', ordinary, cli('anonymize', 'INPUT', '--out', at('work/copy.jsonl'))],
  ['fix --diff', damaged, cli('fix', WORK, '--diff')],
  ['convert', chat, cli('convert', 'INPUT')],
  ['convert --list', account, cli('convert', 'INPUT', '--list')],
  ['convert --all', account, cli('convert', 'INPUT', '--all')],
  ...Object.entries(SHAPED).map(([shape, size]) => [`doctor, ${shape}`, session(shape, size), cli('doctor', 'INPUT')]),
  ['fix, faults', session('faults', SHAPED.faults), cli('fix', WORK)],
  ['library diagnose', ordinary, library('diagnose')],
  ['library repair', damaged, library('repair', WORK)],
  ['library stripThinking', ordinary, library('stripThinking', WORK)],
  ['library convert', chat, library('convert')],
];

const environment = (config = at('config')) => ({
  PATH: process.env.PATH,
  HOME: scratch,
  USERPROFILE: scratch,
  CLAUDE_CONFIG_DIR: config,
});
fs.writeFileSync(
  at('peak.cjs'),
  `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(PEAK)}, String(process.resourceUsage().maxRSS)))`,
);

async function time(args, config) {
  const started = performance.now();
  const [status] = await once(
    spawn(process.execPath, ['-r', at('peak.cjs'), ...args], {
      env: environment(config),
      cwd: scratch,
      stdio: ['ignore', 'ignore', 'inherit'],
    }),
    'close',
  );
  if (status !== 0 && status !== 1) throw new Error(`failed: ${args.join(' ')}`);
  return performance.now() - started;
}

async function median(measure) {
  const times = [];
  for (let run = 0; run < values.runs; run++) times.push(await measure());
  return times.sort((a, b) => a - b)[times.length >> 1];
}

async function fresh(input, args, first) {
  for (const name of ['config', 'work']) fs.rmSync(at(name), { recursive: true, force: true });
  fs.mkdirSync(at('work'));
  if (args.some((word) => word.includes('session.jsonl'))) {
    fs.cpSync(input, WORK);
    const copy = await fs.promises.open(WORK, 'r+');
    await copy.sync().finally(() => copy.close());
  }
  if (first) await time(first(input));
  const isConfig = fs.statSync(input).isDirectory();
  const isChanged = isConfig && args.includes('move');
  if (isChanged) fs.cpSync(input, at('config'), { recursive: true });
  return time(args, isConfig && !isChanged ? input : undefined);
}

/** Until the list is on the screen. util-linux's `script` lends the terminal. */
async function firstPaint(config) {
  const started = performance.now();
  const terminal = spawn('script', ['-qec', `stty cols 80 rows 24; '${process.execPath}' '${CLI}'`, '/dev/null'], {
    env: environment(config),
  });
  await new Promise((painted) => terminal.stdout.on('data', (chunk) => chunk.includes('Search') && painted()));
  const elapsed = performance.now() - started;
  terminal.stdin.write('\u0003');
  await once(terminal, 'close');
  return elapsed;
}

const bytesIn = (input) =>
  fs.statSync(input).isDirectory()
    ? fs.readdirSync(input).reduce((sum, name) => sum + bytesIn(path.join(input, name)), 0)
    : fs.statSync(input).size;

const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
try {
  console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0].model}\n`);
  row('Job', 'Input, MB', 'Time, ms', 'Ratio', 'Peak memory, MiB');
  row('---', '--:', '--:', '--:', '--:');
  for (const [name, make, argsFor, first] of JOBS.filter(([name]) => name.match(values.only))) {
    const input = make();
    const size = make === many ? bytes : bytesIn(input);
    const elapsed = await median(() => fresh(input, argsFor(input), first));
    const peak = Math.round(fs.readFileSync(PEAK, 'utf8') / 1024);
    const ratio =
      size < YARDSTICK_BYTES ? (elapsed / (await median(() => time([here('yardstick.js'), input])))).toFixed(2) : '';
    row(name, Math.round(size / 1e6), Math.round(elapsed), ratio, peak);
  }
  if (process.platform === 'linux' && 'first paint'.match(values.only)) {
    const config = thousands();
    row('first paint, 5,000 sessions', '', Math.round(await median(() => firstPaint(config))), '', '');
  }
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
