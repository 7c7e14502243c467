import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { at, scratch } from './measure.js';

const isFile = (target) => target.endsWith('.jsonl');
const moved = (target) => (isFile(target) ? target : '/srv/garden');
const SAID = 'compost before';

/** Posts a file to the relay that the process announces. */
const posting = (file, thenStop) => async (child) => {
  const url = await new Promise((found) =>
    child.stderr.on('data', (chunk) => {
      const [address] = /http:\/\/127\.0\.0\.1:\d+/.exec(chunk) ?? [];
      if (address) found(address);
    }),
  );
  const request = http.request(`${url}/upload`, { method: 'POST', headers: { 'x-filename': 'conversation.json' } });
  fs.createReadStream(file()).pipe(request);
  (await once(request, 'response'))[0].resume();
  if (thenStop) child.kill('SIGINT');
};

/** Each job as words of the command line and as a call of the library, with any command that has to run `first`. */
export const COMMANDS = {
  doctor: { words: (target) => ['doctor', target], call: (target) => ['diagnose', target] },
  'doctor again': { words: (target) => ['doctor', target], first: (target) => ['doctor', target] },
  'doctor --strict': {
    words: (target) => ['doctor', target, '--strict'],
    call: (target) => ['diagnose', target, { strict: true }],
  },
  fix: { words: (target) => ['fix', target], call: (target) => ['repair', target] },
  'fix --diff': { words: (target) => ['fix', target, '--diff'], call: (target) => ['repair', target, { diff: true }] },
  undo: {
    words: (target) => ['undo', target],
    call: (target) => ['undo', target],
    first: (target) => ['strip-thinking', target],
  },
  'strip-thinking': { words: (target) => ['strip-thinking', target], call: (target) => ['stripThinking', target] },
  trim: {
    words: (target) => ['trim', target, '--max-tokens', '25%'],
    call: (target) => ['trim', target, { maxTokens: '25%' }],
  },
  move: {
    words: (target) => ['move', moved(target), '--cwd', scratch],
    call: (target) => ['move', moved(target), { cwd: scratch }],
  },
  'scrub --dry-run': {
    words: (target) => ['scrub', target, '--dry-run'],
    call: (target) => ['scrub', target, { dryRun: true }],
  },
  scrub: {
    words: (target) => ['scrub', target, '--text', SAID],
    call: (target) => ['scrub', target, { text: [SAID] }],
  },
  anonymize: {
    words: (target) => ['anonymize', target, '--out', at('out/copy.jsonl')],
    call: (target) => ['anonymize', target, { out: at('out/copy.jsonl') }],
  },
  'find zeppelin': { words: () => ['find', 'zeppelin'], call: () => ['find', 'zeppelin'] },
  'find the': { words: () => ['find', 'the'], call: () => ['find', 'the'] },
  list: { words: () => ['list'], call: () => ['find'] },
  show: { words: (target) => ['show', target], call: (target) => ['show', target] },
  'show --format html': {
    words: (target) => ['show', target, '--format', 'html'],
    call: (target) => ['show', target, { format: 'html' }],
  },
  convert: { words: (input) => ['convert', input], call: (input) => ['convert', input] },
  'convert --list': { words: (input) => ['convert', input, '--list'] },
  'convert --all': { words: (input) => ['convert', input, '--all'] },
  explain: { words: () => ['explain', 'Prompt is too long'] },
  'guard on': { words: () => ['guard', 'on'] },
};

export const grab = (chat) => ({ words: () => ['grab', '--port', '0'], meanwhile: posting(chat) });
export const relay = (file) => ({ words: () => ['relay', at('out'), '--port', '0'], meanwhile: posting(file, true) });
