import fs from 'node:fs';
import zlib from 'node:zlib';
import { expect, test } from 'vitest';
import { INPUT } from '../../src/session/limits.ts';
import { cdce, home, session, write, zipOf } from '../support/harness.js';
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
