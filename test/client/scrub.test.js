import { expect, test } from 'vitest';
import { diagnose, repair, scrub, undo } from '../../src/index.ts';
import { snapshot } from '../support/crashes.js';
import { configDir, folder, home, install, session } from '../support/harness.js';
import { KEY, PLANTED } from '../support/secrets.js';
import { tagsIn } from '../support/session-builder.js';
import { VERSIONS } from './install-clients.js';
import { resume } from './stand-in.js';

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
