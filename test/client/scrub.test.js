import { createHash } from 'node:crypto';
import path from 'node:path';
import { expect, test } from 'vitest';
import { diagnose, repair, scrub, undo } from '../../src/index.ts';
import { snapshot } from '../support/crashes.js';
import { configDir, folder, home, install, session, write } from '../support/harness.js';
import { KEY, PLANTED } from '../support/secrets.js';
import { tagsIn } from '../support/session-builder.js';
import { VERSIONS } from './install-clients.js';
import { resume } from './stand-in.js';
import { openClient } from './terminal.js';

test.each(VERSIONS)('client %s resumes a scrubbed session whole, also after an undo', async (version) => {
  const cwd = folder('garden');
  const s = session('scrubbed', (s) => {
    s.toolTurn();
    s.toolTurn({ input: { command: `echo ${KEY}` } }, { content: KEY });
    s.toolTurn()[0].parentUuid = s.newId();
  });
  const file = install(s, cwd);
  const request = async (prompt) =>
    JSON.stringify(await resume(version, { id: s.id, cwd, home: home(), configDir: configDir(), prompt }));
  const leaksIn = (text) =>
    PLANTED.filter(({ secret }) => text.includes(secret.slice(-10)) || text.includes(secret.slice(0, 40)));
  await repair(file);
  // The client itself writes the secrets, wherever it keeps a prompt.
  expect(leaksIn(await request(PLANTED.map(({ text }) => text).join('\n')))).toEqual(PLANTED);

  expect((await scrub(s.id)).remaining).toEqual([]);
  for (const step of [() => {}, () => undo(file).then(() => repair(file))]) {
    await step();
    expect(leaksIn(JSON.stringify(snapshot(configDir())))).toEqual([]);
    const sent = await request();
    expect([tagsIn(sent), leaksIn(sent)]).toEqual([s.expected, []]);
    expect(sent).toContain('aws_secret_access_key = [secret erased]');
    expect(sent.match(/"type":"thinking"/g)?.length ?? 0).toBeLessThanOrEqual(2);
    expect((await diagnose(file)).verdict).toBe('healthy');
  }
});

test.each(VERSIONS)('client %s still opens an earlier prompt whose paste was scrubbed', async (version) => {
  const [cwd, s] = [folder('garden'), session('pasted', (s) => s.turn())];
  const paste = `${'The beans go in.\n'.repeat(100)}Use ${KEY} there.`;
  const contentHash = createHash('sha256').update(paste).digest('hex').slice(0, 16);
  write(path.join(configDir(), 'paste-cache', `${contentHash}.txt`), paste);
  const pastedContents = { 1: { id: 1, type: 'text', contentHash } };
  const prompt = { display: '[Pasted text #1 +100 lines]', pastedContents, timestamp: Date.now(), project: cwd };
  write(path.join(configDir(), 'history.jsonl'), `${JSON.stringify({ ...prompt, sessionId: s.id })}\n`);
  await scrub(install(s, cwd));
  const client = await openClient(version, cwd, []);
  await client.ask('Hello');
  for (const shown of [/Hello.*─{20}[^─]*Hello/s, /Pasted text/]) {
    client.press('Up');
    await client.see(shown);
  }
  client.press('Enter');
  await client.see(/(?:Pasted text|there\.).*Noted\./s);
  expect(JSON.stringify(client.requests)).toContain('Use [secret erased] there.');
});
