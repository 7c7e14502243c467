import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cdce, folder, home, ROOT, read, write } from './support/harness.js';

const page = (name) => read(path.join(ROOT, name));
const node = (args) => execFileSync(process.execPath, args, { cwd: home(), encoding: 'utf8' });

test.each([...page('docs/library.md').matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code))(
  'library example %# prints what its comments say',
  (code) => {
    fs.cpSync(path.join(ROOT, 'examples'), home(), { recursive: true });
    fs.symlinkSync(ROOT, path.join(folder('node_modules'), 'cdce'), 'junction');
    expect(
      node([write(home('example.mjs'), code)])
        .trim()
        .split('\n'),
    ).toEqual([...code.matchAll(/\/\/ (.*)/g)].map(([, printed]) => printed));
  },
);

test('the README shows the real report', () => {
  expect(page('README.md')).toContain(cdce(['doctor', 'examples/broken-session.jsonl'], { cwd: ROOT }).stdout);
});

test('the check reference is up to date', () => {
  expect(page('docs/checks.md')).toBe(node([path.join(ROOT, 'scripts/checks-page.js'), '--print']));
});
