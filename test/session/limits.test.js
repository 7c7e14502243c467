import fs from 'node:fs';
import zlib from 'node:zlib';
import { expect, test } from 'vitest';
import { loadSession } from '../../src/session/file/load.ts';
import { bufferSource } from '../../src/session/file/source.ts';
import { INPUT } from '../../src/session/limits.ts';
import { cdce, cdceJson, filesUnder, home, install, read, session, write, zipOf } from '../support/harness.js';
import { media, png } from '../support/session-builder.js';

const refusal = (args, cause) =>
  expect(cdce(args, { node: ['--max-old-space-size=128'] })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(cause),
  });
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const withInput = (json) =>
  String(session('deep', (s) => s.toolTurn({ input: { a: 'HERE' } })).bytes).replace('"HERE"', json);

test('a line past the limit', () => {
  fs.truncateSync(write(home('a.jsonl'), `${withInput('1')}{"type":"user","message":"`), INPUT.lineBytes + 1e6);
  refusal(['doctor', 'a.jsonl'], /longer than 256 MiB/);
});

test('a chat past the limit', () => {
  fs.truncateSync(write(home('a.json'), '{"chat_messages":"'), INPUT.chatBytes + 1e6);
  refusal(['convert', 'a.json'], /larger than 256 MiB/);
});

test.each([2000, 1_500_000, 20_000_000])('nesting %i deep', (depth) => {
  refusal(['fix', write(home('a.jsonl'), withInput(nested(depth)))], /nested more than 1000/);
  refusal(['convert', write(home('a.json'), `{"chat_messages":${nested(depth)}}`)], /nested more than 1000/);
});

test('nesting within the limit is fine', () => {
  expect(cdce(['strip-thinking', write(home('a.jsonl'), withInput(nested(900)))]).status).toBe(0);
});

test('an image with too many pixels', () => {
  const image = png(1, 1);
  for (const at of [16, 20]) image.writeUInt32BE(60_000, at);
  image.writeUInt32BE(zlib.crc32(image.subarray(12, 29)), 29);
  refusal(['fix', write(home('a.jsonl'), session('pixels', (s) => s.ask([media(image)])).bytes)], /250 million pixels/);
});

test('a zip that expands too far', async () => {
  refusal(
    ['convert', write(home('a.zip'), await zipOf({ 'conversations.json': Buffer.alloc(50e6, ' ') }))],
    /expands more than 500 times/,
  );
});

const sound = () => session('sound', (s) => s.toolTurn()).bytes;

test('more lines than the heap holds', () => {
  write(home('a.jsonl'), `${sound()}${'{"type":"mode"}\n'.repeat(400_000)}`);
  refusal(['doctor', 'a.jsonl'], /more than [\d,]+ lines would have to be loaded.*--max-old-space-size/);
});

const messages = (count, fields) =>
  Array.from({ length: count }, (_, at) => ({ sender: at % 2 ? 'assistant' : 'human', text: 'Hi', ...fields }));
const calls = (count) => Array.from({ length: count }, (_, at) => ({ type: at % 2 ? 'tool_result' : 'tool_use' }));

test.each([
  ['messages', (share) => messages(50_000 * share)],
  ['text', (share) => messages(4000 * share, { text: '→ bed of beans '.repeat(700) })],
  ['blocks', (share) => messages(2, { content: Array(100_000 * share).fill('Hi') })],
  ['calls', (share) => [...messages(1), { sender: 'assistant', content: calls(60_000 * share) }], '--keep-tools'],
  ['objects', (share) => messages(1, { novel: Array(1_500_000 * share).fill({}) })],
])('a chat of more %s than the heap holds is refused, and one of far fewer is not', (_, make, ...options) => {
  const convert = (share) => [
    'convert',
    write(home('a.json'), { name: 'Big', chat_messages: make(share) }),
    ...options,
  ];
  refusal(convert(1), /more than Node's heap holds.*--max-old-space-size=4096/);
  expect(cdce(convert(0.3), { node: ['--max-old-space-size=128'] }).status).toBe(0);
});

test.runIf(process.platform === 'linux').each([['strip-thinking'], ['move', '--cwd', '.']])(
  '%s takes no more memory for twenty times the bytes',
  (...words) => {
    // The peak that Node itself reports starts at that of its parent.
    const report = `data:text/javascript,import fs from 'node:fs';process.on('exit',()=>console.error(fs.readFileSync('/proc/self/status','utf8')))`;
    const peakMib = (turns) => {
      const s = session(`${turns} turns`, (s) => {
        for (let turn = 0; turn < turns; turn++) s.toolTurn({ input: { text: 'bed of beans '.repeat(15_000) } });
        s.compact();
        s.turn();
      });
      const { status, stderr } = cdce([...words, install(s)], { node: ['--import', report] });
      expect(status).toBe(0);
      return /VmHWM:\s*(\d+)/.exec(stderr)[1] / 1024;
    };
    expect(peakMib(1000) - peakMib(50)).toBeLessThan(60);
  },
);

test.each([
  [40e6, 'doctor'],
  [25e6, 'show', '--tools'],
  [20e6, 'anonymize', '--out', 'copy.jsonl'],
])('a line of %d bytes is too long for the heap in %s, unless it is ASCII', (bytes, ...words) => {
  const withLine = (mark) => write(home('a.jsonl'), withInput(JSON.stringify(mark + 'bean '.repeat(bytes / 5))));
  refusal([...words, withLine('→')], /a line would take .* more than Node's heap holds/);
  expect(filesUnder(home())).toEqual(['a.jsonl']);
  expect(cdce([...words, withLine('-')], { node: ['--max-old-space-size=128'] }).status).toBeLessThan(2);
});

test('in an export, a chat that is nested too deep fails alone', () => {
  const chats = ['One', 'Two', 'Three'].map((name) => ({ name, chat_messages: messages(2), novel: name }));
  write(home('a.json'), JSON.stringify(chats).replace('"novel":"Two"', `"novel":${nested(1100)}`));
  const { sessions, failures } = cdceJson(['convert', 'a.json', '--all']);
  expect(sessions.map(({ title }) => title)).toEqual(['One', 'Three']);
  expect(failures).toEqual([{ origin: 'a.json: conversation 2', message: expect.stringMatching(/1000 levels/) }]);
});

test('more lines than the limit', () => {
  write(home('a.jsonl'), `${sound()}${'{"a":1}\n'.repeat(INPUT.lines)}`);
  expect(cdce(['doctor', 'a.jsonl'], { node: ['--max-old-space-size=8000'] }).stderr).toMatch(/2,000,000 lines.*limit/);
});

test.each(['{"a":1}\n', '{"display":"hello","sessionId":"abc"}\n', 'x\n'])(
  'a large file of %j is no session',
  (line) => {
    refusal(['doctor', write(home('a.jsonl'), line.repeat(2e7 / line.length))], /not a Claude Code session/);
  },
);

test.each(['\n', '\r\n', '\r\n \n'])('a run of blank lines, %j, is held as one and keeps the line numbers', (blank) => {
  const s = session('blank', (s) => {
    s.turn();
    s.lines.push(blank.repeat(100_000));
    s.turn();
    s.turn()[0].timestamp = '2020-01-01T00:00:00.000Z';
  });
  const { lines } = loadSession(bufferSource(s.bytes));
  const blanks = 100_000 * (blank.split('\n').length - 1);
  expect(lines.map(({ number }) => number)).toEqual([1, 2, 3, ...[3, 4, 5, 6].map((at) => at + blanks)]);
  const file = write(home('a.jsonl'), s.bytes);
  expect(cdceJson(['fix', file]).files[0].findings).toMatchObject([{ check: 'timestamps', line: blanks + 5 }]);
  expect(read(file) === String(s.bytes).replaceAll(blank === '\r\n' ? '\r' : '\0', '')).toBe(true);
});

test('a line of more objects than the limit', () => {
  const line = `{"type":"novel","all":[${'{},'.repeat(3 * INPUT.containers)}{}]}\n`;
  refusal(['doctor', write(home('a.jsonl'), sound() + line)], /more than 2 million objects/);
});

test('more junk lines in a row than a call takes arguments', () => {
  const junk = Array.from({ length: 150_000 }, (_, at) => `junk line ${at}\n`).join('');
  const file = write(home('a.jsonl'), sound() + junk);
  expect(cdce(['fix', file]).status).toBe(0);
  expect(read(file)).toContain('junk line 149999');
});
