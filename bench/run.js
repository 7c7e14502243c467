// npm run bench -- [--mb 100] [--runs 5] [--only REGEX]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { COMMANDS, grab, relay } from './commands.js';
import { chatFile, exportFile, sessionFile, sessionFolder } from './inputs.js';
import { CLI, env, filesIn, heading, lazily, median, row, time, timeCommand } from './measure.js';

const option = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({ options: { mb: option('100'), runs: option('5'), only: option('') } });
const bytes = values.mb * 1e6;
const YARDSTICK = path.join(import.meta.dirname, 'yardstick.js');
/** The largest file that the yardstick can hold as one string. */
const YARDSTICK_BYTES = 500e6;

const session = (shape, size = bytes, isCut = false) =>
  lazily(`${shape}-${size}-${isCut}.jsonl`, (file) => sessionFile(file, shape, size, isCut));
const [ordinary, damaged] = [session('ordinary'), session('ordinary', bytes, true)];
const sessions = (count, bytesEach, projects) =>
  lazily(`${count}-sessions`, (folder) => sessionFolder(folder, count, bytesEach, projects));
const many = sessions(Math.round(bytes / 370_000), 360_000, 12);
const chat = lazily('chat.json', (file) => chatFile(file, 'ordinary', bytes / 10));
const account = lazily('export.json', (file) => exportFile(file, bytes / 370_000, 370_000));

/** A command, what its input is called, and that input. */
const JOBS = [
  ['doctor', 'one session', ordinary],
  ['doctor', 'many sessions', many],
  ['doctor again', 'many sessions', many],
  ['doctor', 'a small session', session('ordinary', 3e6)],
  ['doctor --strict', 'one session', ordinary],
  ['fix', 'one session', damaged],
  ['fix --diff', 'one session', damaged],
  ...['strip-thinking', 'undo', 'trim', 'move', 'scrub --dry-run', 'scrub', 'anonymize'].map((name) => [
    name,
    'one session',
    ordinary,
  ]),
  ['trim', 'never compacted', session('uncompacted')],
  ['move', '2,500 sessions', sessions(2500, 5000, 1)],
  ...['find zeppelin', 'find the', 'list'].map((name) => [name, 'many sessions', many]),
  ['show', 'one session', ordinary],
  ['show --format html', 'one session', ordinary],
  ['convert', 'one chat', chat],
  ['convert --list', 'an export', account],
  ['convert --all', 'an export', account],
  ['grab', 'one chat', chat, grab(chat)],
  ['relay', 'an export', account, relay(account)],
  ['explain'],
  ['guard on'],
  ['doctor', 'never compacted', session('uncompacted')],
  ['doctor', 'CJK, never compacted', session('cjk')],
  ['doctor', 'images', session('images')],
  ['doctor', 'short lines', session('shortLines')],
  ['doctor', 'five long lines', session('longLines')],
  ['fix', 'a fault in every turn', session('faults', bytes / 10)],
];

async function repeated(measure) {
  const results = [];
  for (let run = 0; run < values.runs; run++) results.push(await measure());
  return results;
}

/** Until the list is on the screen. util-linux's `script` lends the terminal. */
async function firstPaint(projects) {
  fs.rmSync(env.CLAUDE_CONFIG_DIR, { recursive: true, force: true });
  fs.mkdirSync(env.CLAUDE_CONFIG_DIR);
  fs.symlinkSync(projects, path.join(env.CLAUDE_CONFIG_DIR, 'projects'));
  const started = performance.now();
  const terminal = spawn('script', ['-qec', `stty cols 80 rows 24; '${process.execPath}' '${CLI}'`, '/dev/null'], {
    env,
  });
  await new Promise((painted) => terminal.stdout.on('data', (chunk) => chunk.includes('Search') && painted()));
  const elapsed = performance.now() - started;
  terminal.stdin.write('\u0003');
  await once(terminal, 'close');
  return elapsed;
}

heading('Job', 'Input, MB', 'Time, ms', 'Ratio', 'Peak, MiB', 'Library, ms');
for (const [name, about, make, command = COMMANDS[name]] of JOBS) {
  const title = [`\`${name}\``, about].filter(Boolean).join(', ');
  if (!title.match(values.only)) continue;
  const input = make?.();
  const size = input && filesIn(input).reduce((sum, file) => sum + fs.statSync(file).size, 0);
  const runs = await repeated(async () => {
    const { ms, mib } = await timeCommand(command, input);
    return { ms, mib, ratio: size < YARDSTICK_BYTES && ms / (await time([YARDSTICK, input])).ms };
  });
  const isCalled = command.call && (about.startsWith('one') || command.call.length === 0);
  const called = isCalled && (await repeated(() => timeCommand(command, input, true)));
  const middle = (results, key) => median(results.map((result) => result[key]));
  row(
    title,
    size ? Math.round(size / 1e6) : '',
    Math.round(middle(runs, 'ms')),
    runs[0].ratio ? middle(runs, 'ratio').toFixed(2) : '',
    middle(runs, 'mib'),
    called ? Math.round(middle(called, 'ms')) : '',
  );
}
if (process.platform === 'linux' && 'first paint'.match(values.only)) {
  const projects = sessions(5000, 1, 12)();
  const elapsed = median(await repeated(() => firstPaint(projects)));
  row("The screen's first paint, 5,000 sessions", '', Math.round(elapsed), '', '', '');
}
