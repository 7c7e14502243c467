import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { projectDir } from '../../src/store/layout.ts';
import installClients, { VERSIONS } from '../client/install-clients.js';
import { resume } from '../client/stand-in.js';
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
import { BINARY, OUTPUTS, PROJECT, projectChat, SURVEY, sourceUrl } from '../support/project-chat.js';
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
};
const PAGE = '<!doctype html><title>Chat</title>';
const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** A tab whose origin really is https://claude.ai: the browser maps that name, and no other, to a mock on loopback. */
async function openChat(pageHeaders, routes = ROUTES, id = chat.uuid) {
  const [key, cert] = [home('key.pem'), home('cert.pem')];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=claude.ai', '-keyout', key, '-out', cert],
    { stdio: 'ignore' },
  );
  const server = https.createServer({ key: read(key), cert: read(cert) }, (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'https://claude.ai');
    const body = pathname.startsWith('/chat/') ? PAGE : routes[pathname + (searchParams.get('path') ?? '')];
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
  await page.goto(`https://claude.ai/chat/${id}`);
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
  expect(await page.evaluate(snippet)).toEqual({ messages: 6, files: 3, missingFiles: 1, via: 'relay' });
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

describe('a project chat with a research report and delivered files', () => {
  const research = projectChat();
  const [project, sandbox] = [`projects/${PROJECT.uuid}`, `conversations/${research.uuid}/wiggle`];
  const UNSHOWN = `${OUTPUTS}/données & plots/a#1.csv`;
  const answers = {
    [`chat_conversations/${research.uuid}`]: JSON.stringify(research),
    [project]: JSON.stringify({ ...PROJECT, docs: undefined, permissions: ['edit'] }),
    [`${project}/docs`]: JSON.stringify([
      { uuid: uuid('rules'), file_name: 'site rules.md', content: 'No hoses.' },
      { uuid: uuid('rota'), file_name: 'rota.txt' },
    ]),
    [`${project}/docs/${uuid('rota')}/content`]: 'Mondays.',
    [`${project}/files`]: JSON.stringify([SURVEY]),
    [`files/${SURVEY.file_uuid}/contents`]: pdf(),
    [`files/${uuid('planner.xlsx')}/contents`]: BINARY,
    [`${sandbox}/list-files`]: JSON.stringify({
      success: true,
      files: [`${OUTPUTS}/notes.md`, UNSHOWN, '/mnt/user-data/uploads/a'],
    }),
    [`${sandbox}/download-file${OUTPUTS}/notes.md`]: 'final notes',
    [`${sandbox}/download-file${UNSHOWN}`]: 'a,b',
  };
  const routesOf = (keep = () => true) => ({
    '/api/bootstrap': ROUTES['/api/bootstrap'],
    ...Object.fromEntries(
      Object.entries(answers).flatMap(([route, body]) =>
        keep(route) ? [[`/api/organizations/own/${route}`, body]] : [],
      ),
    ),
  });
  const OWN = {
    'outputs/Frost report.md': expect.any(Buffer),
    'outputs/données & plots/a#1.csv': Buffer.from('a,b'),
    'outputs/notes.md': Buffer.from('final notes'),
    'outputs/planner.xlsx': BINARY,
  };
  const DOCUMENTS = {
    'project/rota.txt': Buffer.from('Mondays.'),
    'project/site rules.md': Buffer.from('No hoses.'),
    'project/survey.pdf': pdf(),
  };
  const sideFolder = () => path.join(projectDir(configDir(), home()), research.uuid);
  const kept = () =>
    Object.fromEntries(filesUnder(sideFolder()).map((name) => [name, fs.readFileSync(path.join(sideFolder(), name))]));

  test('comes whole with one paste, and resumes in both clients', async () => {
    const [page, { snippet, status, output }] = [await openChat({}, routesOf(), research.uuid), await grab()];
    expect(await page.evaluate(snippet)).toEqual({ messages: 4, files: 4, missingFiles: 0, via: 'relay' });
    expect([await status, output.stdout.includes('left out')]).toEqual([0, false]);
    expect(kept()).toEqual({ ...OWN, ...DOCUMENTS });
    installClients();
    const session = fs.readFileSync(`${sideFolder()}.jsonl`);
    for (const version of VERSIONS) {
      fs.writeFileSync(`${sideFolder()}.jsonl`, session);
      const request = JSON.stringify(
        await resume(version, { id: research.uuid, cwd: home(), home: home(), configDir: configDir() }),
      );
      const paths = Object.keys(kept()).map((name) => path.join(sideFolder(), name));
      for (const part of [PROJECT.prompt_template, ...[0, 1, 2].map(sourceUrl), ...paths, 'say-004'])
        expect(request).toContain(part);
    }
  });

  test('comes whole in the one download too', async () => {
    const page = await openChat({ 'content-security-policy': "connect-src 'self'" }, routesOf(), research.uuid);
    const { snippet } = await grab();
    const [download] = await Promise.all([page.waitForEvent('download'), page.evaluate(snippet)]);
    await download.saveAs(home('saved.json'));
    expect([cdceJson(['convert', 'saved.json']).sessions[0].leftOut, kept()]).toEqual([[], { ...OWN, ...DOCUMENTS }]);
  });

  test('is imported without a project that cannot be fetched', async () => {
    const page = await openChat(
      {},
      routesOf((route) => !route.startsWith(project)),
      research.uuid,
    );
    const { snippet, status, output } = await grab();
    await page.evaluate(snippet);
    expect([await status, output.stdout, kept()]).toEqual([
      0,
      expect.stringMatching(/left out +1 project \(Allotment/),
      OWN,
    ]);
  });
});
