// npm run bench:growth -- [--library] [--scale 1] [--only REGEX]
import { parseArgs } from 'node:util';
import { COMMANDS } from './commands.js';
import { chatFile, exportFile, sessionFile, sessionFolder } from './inputs.js';
import { heading, lazily, row, timeCommand } from './measure.js';

const { values } = parseArgs({
  options: {
    library: { type: 'boolean' },
    scale: { type: 'string', default: '1' },
    only: { type: 'string', default: '' },
  },
});

const names = Object.keys(COMMANDS).filter((name) => !/^(explain|guard|doctor again)/.test(name));
const forSessions = names.filter((name) => !name.startsWith('convert'));
const forFolders = forSessions.filter((name) => !/^(undo|trim|anonymize|show)/.test(name));
const session = (shape, bytes) => [
  forSessions,
  (times) => lazily(`${shape}-${times}.jsonl`, (file) => sessionFile(file, shape, bytes * times, true))(),
];
const chat = (shape, bytes) => [
  ['convert'],
  (times) => lazily(`${shape}-${times}.json`, (file) => chatFile(file, shape, bytes * times))(),
];

/** The commands that take each shape, and its input at so many times the usual size. */
const SHAPES = {
  'many short lines': session('shortLines', 3e6),
  'five long lines': session('longLines', 10e6),
  'many branches': session('branches', 2e6),
  'breaks with one timestamp': session('faults', 1e6),
  'many files': [
    values.library ? ['move', 'scrub', 'find the', 'list'] : forFolders,
    (times) => lazily(`files-${times}`, (folder) => sessionFolder(folder, 250 * times, 5000, 1))(),
  ],
  'many short messages': chat('shortMessages', 2e6),
  'five long messages': chat('longMessages', 5e6),
  'many retries': chat('retries', 2e6),
  'one reply of many calls': chat('calls', 1e6),
  'many chats': [
    values.library ? [] : ['convert --list', 'convert --all'],
    (times) => lazily(`chats-${times}.json`, (file) => exportFile(file, 200 * times, 5000))(),
  ],
};

heading('Job', 'Time, ms', 'At ten times, ms', 'Growth', 'Peak, MiB', 'At ten times, MiB');
for (const [shape, [commands, inputAt]] of Object.entries(SHAPES)) {
  for (const name of commands.filter((each) => `${each}, ${shape}`.match(values.only))) {
    const timeAt = (times) => timeCommand(COMMANDS[name], inputAt(times * values.scale), values.library);
    const [usual, tenfold] = [await timeAt(1), await timeAt(10)];
    const times = [usual, tenfold].map(({ ms }) => Math.round(ms));
    row(`\`${name}\`, ${shape}`, ...times, (tenfold.ms / usual.ms).toFixed(1), usual.mib, tenfold.mib);
  }
}
