import fs from 'node:fs';
import http from 'node:http';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { startRelay } from '../../src/grab/relay.ts';
import { cdce, filesUnder, folder, home, isPosix, read, start } from '../support/harness.js';

let relay;
let refusals;
beforeEach(async () => {
  refusals = [];
  relay = await startRelay({
    dir: home('out'),
    port: 0,
    maxBytes: 1000,
    onSaved() {},
    onRefused: (reason) => refusals.push(reason),
  });
});
afterEach(() => relay.close());

const open = (headers, method = 'POST') => http.request(`${relay.url}/upload`, { method, headers });
const send = (headers, body = 'body', method) =>
  new Promise((resolve, reject) =>
    open(headers, method)
      .on('response', (response) => resolve(response.resume()))
      .on('error', reject)
      .end(body),
  );

test('answers the preflight, and saves nested paths from claude.ai or from a script', async () => {
  const { headers } = await send({ origin: 'https://claude.ai' }, '', 'OPTIONS');
  expect(headers).toMatchObject({
    'access-control-allow-origin': 'https://claude.ai',
    'access-control-allow-private-network': 'true',
    'access-control-allow-headers': expect.stringContaining('X-Filename'),
  });
  await send({ origin: 'https://claude.ai', 'x-filename': 'files/a.webp' }, 'one');
  await send({ 'x-filename': 'conversation.json' }, 'two');
  expect([read(home('out/files/a.webp')), read(home('out/conversation.json'))]).toEqual(['one', 'two']);
});

test.each([
  [{ origin: 'https://claude.ai.example.com' }, 403],
  [{ origin: 'null' }, 403],
  [{ host: 'rebound.example.com' }, 403],
  ...['', '../a', 'a/../../b', '/a', '..\\a', 'C:a', 'a//b', 'nul'].map((name) => [{ 'x-filename': name }, 400]),
])('refuses %j', async (headers, status) => {
  expect([(await send({ 'x-filename': 'a', ...headers })).statusCode, filesUnder(home())]).toEqual([status, []]);
});

test.runIf(isPosix)('does not write through a symbolic link', async () => {
  fs.symlinkSync(folder('elsewhere'), home('out/files'));
  expect([(await send({ 'x-filename': 'files/a' })).statusCode, filesUnder(home('elsewhere'))]).toEqual([400, []]);
});

test.each([{}, { 'transfer-encoding': 'chunked' }])('refuses an upload past the cap, with %j', async (headers) => {
  expect([(await send({ 'x-filename': 'a', ...headers }, 'x'.repeat(1001))).statusCode, filesUnder(home())]).toEqual([
    413,
    [],
  ]);
});

test('an upload that breaks off leaves the earlier file', async () => {
  await send({ 'x-filename': 'a' }, 'whole');
  const request = open({ 'x-filename': 'a', 'content-length': 500 }).on('error', () => {});
  request.write('half');
  await vi.waitFor(() => expect(filesUnder(home('out'))).toHaveLength(2));
  request.destroy();
  await vi.waitFor(() => expect(refusals).toEqual(['an upload broke off, and was discarded']));
  expect([filesUnder(home('out')), read(home('out/a'))]).toEqual([['a'], 'whole']);
});

test.runIf(isPosix)('the command saves uploads until Ctrl-C', async () => {
  const { child, output, status } = start(['relay', 'saved', '--port', '0']);
  await vi.waitFor(() => expect(output.stderr).toContain('Listening'), { timeout: 20_000 });
  await fetch(`${/http:\S+/.exec(output.stderr)}/upload`, {
    method: 'POST',
    headers: { 'x-filename': 'a' },
    body: 'one',
  });
  child.kill('SIGINT');
  expect([await status, read(home('saved/a'))]).toEqual([0, 'one']);
});

test('a busy port gets a clear message', () => {
  expect(cdce(['relay', 'x', '--port', new URL(relay.url).port])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('already in use'),
  });
});
