import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import { chromium } from 'playwright-core';
import { afterEach, expect, test, vi } from 'vitest';
import {
  cdceJson,
  configDir,
  filesUnder,
  fixture,
  home,
  read,
  sentContent,
  sentTags,
  start,
} from '../support/harness.js';
import { pdf, png, uuid } from '../support/session-builder.js';

const chat = JSON.parse(read(fixture('chats/full/conversation.json')));
const ORIGINAL = png(48, 32);
const ROUTES = {
  '/api/bootstrap': JSON.stringify({
    account: { memberships: ['work', 'own'].map((id) => ({ organization: { uuid: id } })) },
  }),
  [`/api/organizations/own/chat_conversations/${chat.uuid}`]: JSON.stringify(chat),
  [`/api/organizations/own/files/${uuid('img')}/contents`]: ORIGINAL,
  [`/api/own/files/${uuid('img')}/preview`]: png(2, 2),
  [`/api/own/files/${uuid('doc')}/document_pdf`]: pdf(),
  [`/api/own/files/${uuid('gone')}/preview`]: png(3, 3),
  [`/chat/${chat.uuid}`]: '<!doctype html><title>Chat</title>',
};
const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** A tab whose origin really is https://claude.ai: the browser maps that name, and no other, to a mock on loopback. */
async function openChat(pageHeaders) {
  const [key, cert] = [home('key.pem'), home('cert.pem')];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=claude.ai', '-keyout', key, '-out', cert],
    { stdio: 'ignore' },
  );
  const server = https.createServer({ key: read(key), cert: read(cert) }, (request, response) => {
    const body = ROUTES[request.url.split('?')[0]];
    const headers = request.url.startsWith('/chat/')
      ? { 'content-type': 'text/html', ...pageHeaders }
      : { 'content-type': 'application/octet-stream' };
    response.writeHead(body ? 200 : 404, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanups.push(() => server.close().closeAllConnections());
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: [
      `--host-resolver-rules=MAP claude.ai 127.0.0.1:${server.address().port}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
      '--no-proxy-server',
      '--disable-quic',
    ],
  });
  cleanups.push(() => browser.close());
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  await page.goto(`https://claude.ai/chat/${chat.uuid}`);
  return page;
}

async function grab() {
  const running = start(['grab', '--port', '0']);
  cleanups.push(() => running.child.kill());
  await vi.waitFor(
    () =>
      expect([running.output.stderr, running.output.stdout]).toEqual([
        expect.stringContaining('Waiting'),
        expect.stringMatching(/\n$/),
      ]),
    { timeout: 20_000 },
  );
  return { ...running, snippet: running.output.stdout };
}

function expectImported() {
  const session = fs.readFileSync(`${configDir()}/${filesUnder(configDir()).find((name) => name.endsWith('.jsonl'))}`);
  expect(sentTags(session)).toHaveLength(8);
  const files = sentContent(session)[0].flatMap(({ source }) => source?.data ?? []);
  expect(files).toEqual([ORIGINAL, pdf(), png(3, 3)].map((bytes) => bytes.toString('base64')));
}

test('the snippet finds the organization, posts the chat and its files, and grab converts them', async () => {
  const [page, { snippet, status, output }] = [await openChat(), await grab()];
  expect(await page.evaluate(snippet)).toEqual({ messages: 6, files: 3, missingFiles: 0, via: 'relay' });
  expect([await status, output.stdout]).toEqual([0, expect.stringContaining(`claude -r ${chat.uuid}`)]);
  expectImported();
});

test('where the page may not reach the relay, it saves one download that convert accepts', async () => {
  const [page, { snippet }] = [await openChat({ 'content-security-policy': "connect-src 'self'" }), await grab()];
  const [download, counts] = await Promise.all([page.waitForEvent('download'), page.evaluate(snippet)]);
  expect(counts.via).toBe('download');
  await download.saveAs(home(download.suggestedFilename()));
  expect(cdceJson(['convert', download.suggestedFilename()]).sessions[0].outcome).toBe('created');
  expectImported();
});
