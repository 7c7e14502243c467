import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { eventually, guardFile, sessionsBeside } from '../support/guard.js';
import {
  brokenSession,
  cdce,
  cdceJson,
  configDir,
  folder,
  home,
  install,
  ROOT,
  read,
  session,
} from '../support/harness.js';
import { tagsIn } from '../support/session-builder.js';
import { binaryOf, VERSIONS } from './install-clients.js';
import { resume, standIn } from './stand-in.js';
import { openClient } from './terminal.js';

const project = () => folder('my garden');
const healthy = () => session('healthy', (s) => [s.turn(), s.turn()]);
const settled = () => eventually(() => expect(fs.readdirSync(guardFile('clients'))).toEqual([]));

describe.each(VERSIONS)('client %s', (version) => {
  const firstRequest = async (id) =>
    (await resume(version, { id, cwd: project(), home: home(), configDir: configDir() }))[0];

  test('a healthy session sends the same with the guard on, and is only appended to', async () => {
    const s = healthy();
    install(s, project());
    const without = await firstRequest(s.id);
    const file = install(s, project());
    const { ino } = fs.statSync(file);
    cdce(['guard', 'on']);
    expect(await firstRequest(s.id)).toEqual(without);
    await settled();
    expect([fs.statSync(file).ino, read(file).startsWith(s.bytes), sessionsBeside(file).length]).toEqual([
      ino,
      true,
      1,
    ]);
  });

  test.each(['quit', 'kill'])('damage done during a run is gone after a %s', async (end) => {
    cdce(['guard', 'on']);
    const s = healthy();
    const file = install(s, project());
    const client = await openClient(version, project(), ['-r', s.id]);
    await client.ask('say-501');
    await eventually(() => expect(read(file)).toContain('stop_hook_summary'));
    const { parentUuid } = s.lines.at(-1);
    fs.writeFileSync(file, read(file).replace(`"parentUuid":"${parentUuid}`, `"parentUuid":"${s.newId()}`), {
      flag: 'r+',
    });
    await client[end]();
    expect(tagsIn(await firstRequest(s.id))).toEqual([...s.expected, 'say-501']);
    await settled();
  });

  test('the line that a damaged session is given makes it whole, with a prompt typed first', async () => {
    cdce(['guard', 'on']);
    const s = brokenSession();
    install(s, project());
    const client = await openClient(version, project(), ['-r', s.id]);
    const [, line, copy] = await client.see(/missing 6 of its 8 messages[\s\S]*(\/resume (\S+))/);
    expect(tagsIn(await client.ask('say-501'))).not.toContain(s.expected[0]);
    await client.type(line);
    await client.see(new RegExp(s.expected[0]));
    expect(tagsIn(await client.ask('say-502'))).toEqual([...s.expected, 'say-501', 'say-502']);
    expect(client.screen()).not.toContain('cdce:');
    await client.type(`!${process.execPath} ${path.join(ROOT, 'dist/cli.js')} doctor current`);
    await client.see(new RegExp(`${copy.slice(0, 8)}.*\\(current\\)`));
    await client.kill();
    expect(tagsIn(await firstRequest(s.id))).toEqual([...s.expected, 'say-501', 'say-502']);
    await settled();
  });

  test('the plugin installs from the packed files and guards alone, and once beside the settings', async () => {
    for (const part of [...JSON.parse(read(path.join(ROOT, 'package.json'))).files, 'package.json'])
      fs.cpSync(path.join(ROOT, part), home('my cdce', part), { recursive: true });
    const { env, close } = await standIn({ home: home(), configDir: configDir() });
    for (const words of [
      ['marketplace', 'add', home('my cdce')],
      ['install', 'cdce@cdce'],
    ])
      execFileSync(binaryOf(version), ['plugin', ...words], { env, cwd: project() });
    close();
    expect(cdceJson(['guard', 'status'])).toMatchObject({ installedBy: ['plugin'], canRun: true });
    for (const seed of ['alone', 'both']) {
      const s = brokenSession(seed);
      install(s, project());
      const PATH = `${path.dirname(process.execPath)}:${env.PATH}`;
      const client = await openClient(version, project(), ['-r', s.id], { PATH });
      expect((await client.see(/cdce: this session/g)).length).toBe(1);
      await client.kill();
      cdce(['guard', 'on']);
    }
    expect(cdceJson(['guard', 'status']).recent.map(({ kind }) => kind)).toEqual(['repaired', 'repaired']);
  });
});
