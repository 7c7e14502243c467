import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { brokenSession, cdce, filesUnder, fixture, home, install, read, sentTags, write } from '../support/harness.js';

test('doctor names the fault and the next command, which repairs it; undo takes it back', () => {
  const s = brokenSession();
  const file = install(s);
  const report = cdce(['doctor', 'broken timer']);
  expect([report.status, report.stdout]).toEqual([
    1,
    expect.stringMatching(/error +parent-chain +line 9 .*forget 6 of 8 messages/),
  ]);
  const next = /cdce (.*)\n$/.exec(report.stdout)[1].split(' ');
  expect(cdce([...next, '--dry-run']).stdout).toContain('link it to line 8');
  expect(read(file)).toBe(String(s.bytes));
  expect(cdce(next)).toMatchObject({ status: 0, stdout: expect.stringContaining('now sends 8 messages (before: 2)') });
  expect(cdce(['doctor', file])).toMatchObject({ status: 0, stdout: expect.stringContaining(`claude -r ${s.id}`) });
  expect(cdce(['undo', s.id]).status).toBe(0);
  expect(read(file)).toBe(String(s.bytes));
  expect(cdce(['undo', s.id])).toMatchObject({ status: 2, stderr: expect.stringContaining('nothing to undo') });
});

test('--out leaves the original, and overwrites nothing', () => {
  const s = brokenSession();
  const file = install(s);
  expect(cdce(['fix', file, '--out', 'fixed.jsonl']).status).toBe(0);
  expect([read(file), sentTags(read(home('fixed.jsonl')))]).toEqual([String(s.bytes), s.expected]);
  expect([cdce(['fix', file, '--out', write(home('notes'), 'mine')]).status, read(home('notes'))]).toEqual([2, 'mine']);
});

test.each(['fix', 'strip-thinking'])(
  '%s --redact --out is refused, since the copy would hold everything',
  (command) => {
    const { status, stderr } = cdce([command, install(brokenSession()), '--redact', '--out', 'shared.jsonl']);
    expect([status, stderr, fs.existsSync(home('shared.jsonl'))]).toEqual([
      2,
      expect.stringMatching(/only affects the report.*cdce anonymize/),
      false,
    ]);
  },
);

describe('bad input gets one message, exit 2, and no write', () => {
  const chat = read(fixture('chats/full/conversation.json'));
  const lines = String(brokenSession().bytes);
  test.each([
    ['fix', undefined, 'no such file'],
    ['fix', '', 'empty'],
    ['fix', Buffer.of(0x89, 1, 2, 0), 'binary'],
    ['fix', 'Dear diary\n', 'not a Claude Code session'],
    ['fix', '{"level":"info"}\n', 'not a Claude Code session'],
    ['fix', '{\n  "pid": 1,\n  "sessionId": "a"\n}\n', 'not a Claude Code session'],
    ['fix', '{"type":"user","message":{"content":"a log"},"session_id":"a"}\n', 'not a Claude Code session'],
    ['fix', Buffer.alloc(500), 'only NUL bytes'],
    ['fix', chat.replace('"query"', '"sessionId"'), 'cdce convert'],
    ['fix', lines.split('\n')[1].slice(0, 80), 'cut off'],
    ['fix', Buffer.from(`\ufeff${lines}`, 'utf16le'), 'UTF-16'],
    ['doctor', chat, 'cdce convert'],
    ['convert', undefined, 'no such file'],
    ['convert', '', 'empty'],
    ['convert', Buffer.of(0x89, 1, 2, 0), 'binary'],
    ['convert', chat.slice(0, 900), 'cut off'],
    ['convert', `[${chat},${chat.slice(0, 900)}`, 'cut off'],
    ['convert', lines, 'cdce doctor'],
    ['convert', '{"uuid":"a","chat_messages":[]}', 'no messages'],
    ['convert', '<!DOCTYPE html>', 'login page'],
    ['convert', 'PK\x03\x04 cut', 'zip file is damaged'],
  ])('%s, case %#: %3$s', (command, content, cause) => {
    if (content !== undefined) write(home('input.jsonl'), content);
    const { status, stdout, stderr } = cdce([command, 'input.jsonl', ...(command === 'convert' ? ['--all'] : [])]);
    expect([status, stdout, stderr]).toEqual([2, '', expect.stringMatching(new RegExp(`^cdce: .*${cause}.*\n$`))]);
    expect(filesUnder(home()).filter((name) => name !== 'input.jsonl')).toEqual([]);
  });
});
