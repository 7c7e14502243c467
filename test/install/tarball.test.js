import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { fixture, home, ROOT, write } from '../support/harness.js';
import { installGlobally, npm } from './install.js';

test('the packed tarball, installed globally, converts, checks, scales an image and opens the screen', async () => {
  const tarball = installGlobally();
  const bin = home('global/bin/cdce');
  const cdce = (...args) => execFileSync(bin, args, { cwd: home(), encoding: 'utf8' });

  expect(cdce('convert', home('global/lib/node_modules/cdce/examples/conversation.json'))).toContain('claude -r');
  expect(cdce('doctor', '--strict')).toContain('Healthy');
  const file = write(home('wide.jsonl'), fs.readFileSync(fixture('damaged/images/too-wide/session.jsonl')));
  expect(cdce('fix', file)).toContain('scale it down');
  expect(fs.readFileSync(file, 'utf8')).toContain('"media_type":"image/png"');

  // `script` lends it a terminal.
  const terminal = spawn('script', ['-qec', `stty cols 80 rows 24; ${bin}`, '/dev/null'], { cwd: home() });
  let screen = '';
  terminal.stdout.on('data', (chunk) => {
    screen += chunk;
  });
  await vi.waitFor(() => expect(screen).toMatch(/all healthy[\s\S]*Watering schedule/), { timeout: 30_000 });
  terminal.stdin.write('\u0003');
  expect((await once(terminal, 'close'))[0]).toBe(0);
  expect(screen).toContain('\u001b[?1049l');

  write(home('app/package.json'), { type: 'module' });
  npm(['install', tarball], home('app'));
  write(
    home('app/use.ts'),
    "import { diagnose } from 'cdce';\nexport const line: number | null | undefined = (await diagnose('a')).findings[0]?.line;\n",
  );
  const tsc = path.join(ROOT, 'node_modules/typescript/bin/tsc');
  expect(
    execFileSync(process.execPath, [tsc, '--strict', '--noEmit', '--module', 'nodenext', 'use.ts'], {
      cwd: home('app'),
      encoding: 'utf8',
    }),
  ).toBe('');
});
