import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { encodedDir } from '../../src/store/layout.ts';
import { cdce, cdceJson, configDir, filesUnder, folder, home, write } from '../support/harness.js';
import { everythingKept } from '../support/moving.js';
import { VERSIONS } from './install-clients.js';
import { runClient } from './stand-in.js';

describe.each(VERSIONS)('client %s', (version) => {
  const claude = (cwd, args, settings) =>
    runClient(version, args, { cwd, settings, home: home(), configDir: configDir() });
  const said = ({ bodies }) => bodies.at(-1).match(/say-\d+/g);

  test('after a move, `claude -c` opens the same session with the memory, and undo restores every file', async () => {
    const [old, now] = [folder('old'), home('new place')];
    execFileSync('git', ['init', '-q'], { cwd: old });
    write(path.join(encodedDir(configDir(), old), 'memory/MEMORY.md'), '- The beans climb the north fence.\n');
    // The one that was used last is neither the first nor the last by name.
    for (const nth of [1, 3, 2])
      await claude(old, ['--session-id', `${nth}0000000-0000-4000-a000-000000000000`, '-p', `say-00${nth}`]);
    await claude(folder('old/docs'), ['-p', 'say-004']);
    fs.renameSync(old, now);
    const before = everythingKept();

    expect(cdceJson(['move', old, '--cwd', now]).moved).toHaveLength(4);
    expect(cdce(['undo', '20000000']).status).toBe(0);
    expect(everythingKept()).toEqual(before);

    cdce(['move', old, '--cwd', now]);
    const [top, docs] = [
      await claude(now, ['-c', '-p', 'say-009']),
      await claude(path.join(now, 'docs'), ['-c', '-p', 'say-009']),
    ];
    expect([said(top), said(docs)]).toEqual([
      ['say-002', 'say-009'],
      ['say-004', 'say-009'],
    ]);
    for (const { bodies } of [top, docs]) {
      expect(bodies.at(-1)).toContain('The beans climb the north fence.');
      expect(bodies.at(-1)).toContain(path.join(encodedDir(configDir(), now), 'memory'));
      expect(bodies.at(-1)).not.toContain(path.join(encodedDir(configDir(), old), 'memory'));
    }

    expect(cdce(['undo', now]).status).toBe(0);
    fs.renameSync(now, old);
    const back = await claude(old, ['-c', '-p', 'say-010']);
    expect(said(back)).toEqual(['say-002', 'say-009', 'say-010']);
    expect(back.bodies.at(-1)).not.toContain(path.join(encodedDir(configDir(), now), 'memory'));
  });

  test.runIf(version === VERSIONS.at(-1)).each(['my_garden', 'not a name'])(
    'files under %j where cdce looks',
    async (name) => {
      const [cwd, settings] = [folder('garden'), { CLAUDE_CODE_PROJECT_DIR_NAME: name }];
      await claude(cwd, ['-p', 'say-001'], settings);
      const { files } = cdceJson(['doctor'], { cwd, env: { ...process.env, ...settings } });
      const projects = path.join(configDir(), 'projects');
      expect(files.map((file) => path.relative(projects, file.path))).toEqual(filesUnder(projects));
    },
  );
});
