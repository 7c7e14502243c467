import { expect, test } from 'vitest';
import {
  brokenSession,
  cdce,
  cdceJson,
  configDir,
  filesUnder,
  fixture,
  home,
  install,
  read,
  sentTags,
} from '../support/harness.js';

test('a session from stdin is checked, or repaired to stdout with the report on stderr', () => {
  const { bytes: input, expected } = brokenSession();
  expect(cdceJson(['doctor', '-'], { input }).files).toMatchObject([{ path: '-', verdict: 'error' }]);
  const { status, stdout, stderr } = cdce(['fix', '-'], { input });
  expect([status, sentTags(stdout), stderr]).toEqual([0, expected, expect.stringContaining('parent-chain')]);
  expect(cdce(['fix', '-'], { input: stdout }).stdout).toBe(stdout);
  expect(cdce(['strip-thinking', '-'], { input: stdout }).stdout).not.toContain('"thinking"');
  expect(filesUnder(home())).toEqual([]);
  cdce(['fix', '-', '--out', 'fixed.jsonl'], { input });
  expect(read(home('fixed.jsonl'))).toBe(stdout);
});

test('--out - leaves the original, and makes no file', () => {
  const s = brokenSession();
  const file = install(s);
  expect([sentTags(cdce(['fix', s.id, '--out', '-']).stdout), read(file)]).toEqual([s.expected, String(s.bytes)]);
  const { stdout } = cdce(['convert', fixture('chats/full/conversation.json'), '--out', '-']);
  expect(cdceJson(['doctor', '-'], { input: stdout }).files[0].verdict).toBe('healthy');
  expect([filesUnder(home()).length, filesUnder(configDir()).length]).toEqual([1, 1]);
});

test.each(['trim -', 'undo -', 'move - --cwd .'])('%s says that it needs a file', (line) =>
  expect(cdce(line.split(' '), { input: brokenSession().bytes })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot read one from stdin'),
  }),
);
