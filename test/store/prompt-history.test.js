import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { scrub } from '../../src/index.ts';
import { promptHistoryFile, promptLines, rewritePrompts } from '../../src/store/prompt-history.ts';
import { configDir, filesUnder, read, write } from '../support/harness.js';
import { historyFile, prompt, ranIn } from '../support/moving.js';

const history = (content) => write(promptHistoryFile(configDir()), content);
const shout = (line) => (line.includes('old') ? Buffer.from(String(line).replace('old', 'NEW')) : undefined);

test('leaves every other line byte for byte, whatever it holds', async () => {
  const odd = Buffer.concat([Buffer.from(`\ufeff{ "a": 1 }\r\n\n${'x'.repeat(600_000)}\n`), Buffer.of(0xff, 10)]);
  const file = history(Buffer.concat([odd, Buffer.from('old\n{"torn')]));
  await rewritePrompts(file, shout);
  expect(fs.readFileSync(file).equals(Buffer.concat([odd, Buffer.from('NEW\n{"torn')]))).toBe(true);
  expect([[...promptLines(file)].length, filesUnder(configDir())]).toEqual([6, ['history.jsonl']]);
});

test("waits for a client's lock, and keeps what it appended under it", async () => {
  const file = history('old\n');
  fs.mkdirSync(`${file}.lock`);
  const rewriting = rewritePrompts(file, shout);
  await sleep(200);
  fs.appendFileSync(file, 'later\n');
  expect(read(file)).toBe('old\nlater\n');
  fs.rmdirSync(`${file}.lock`);
  await rewriting;
  expect([read(file), fs.existsSync(`${file}.lock`)]).toEqual(['NEW\nlater\n', false]);
});

test('takes over the lock of a client that crashed, and starts again where the file was replaced', async () => {
  const file = history('pruned\nold\n');
  fs.mkdirSync(`${file}.lock`);
  const rewriting = rewritePrompts(file, shout);
  fs.renameSync(write(`${file}.new`, 'old\n'), file);
  fs.utimesSync(`${file}.lock`, 1, 1);
  await rewriting;
  expect(read(file)).toBe('NEW\n');
});

test('loses no line of a client that appends all the while', async () => {
  const file = history('old\n');
  const client = `for (let nth = 0; nth < 3000; ) {
    try { fs.mkdirSync(process.argv[1] + '.lock') } catch { continue }
    fs.appendFileSync(process.argv[1], nth++ + '\\n');
    fs.rmdirSync(process.argv[1] + '.lock');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.2);
  }`;
  const child = spawn(process.execPath, ['-e', client, file]);
  const ended = once(child, 'close');
  while (child.exitCode === null) await rewritePrompts(file, shout);
  await ended;
  expect(read(file)).toBe(`NEW\n${Array.from({ length: 3000 }, (_, nth) => `${nth}\n`).join('')}`);
});

test('a byte order mark hides no prompt from scrub, and stays', async () => {
  const s = ranIn('/srv/garden');
  const textOf = (display) => `\ufeff${prompt('/srv/garden', 1, { display, sessionId: s.id })}`;
  history(textOf('The word is open-sesame-42.'));
  await scrub(s.id, { text: 'open-sesame-42' });
  expect(fs.readFileSync(historyFile(), 'utf8')).toBe(textOf(`The word is [secret erased].`));
});
