import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { chatOf, longChat } from '../support/chat-builder.js';
import { cdce, configDir, filesUnder, fixturesIn, home, ROOT, read, write, zipOf } from '../support/harness.js';
import { create, PROJECT } from '../support/project-chat.js';
import { pdf, SessionBuilder, uuid } from '../support/session-builder.js';

const PRELOAD = ['--import', pathToFileURL(path.join(ROOT, 'test/support/threads.js')).href];

/** All that a run in an empty config folder prints and writes, and how many of its tasks the helper did. */
function runWith(threads, args, keepsConfig = false) {
  if (!keepsConfig) fs.rmSync(configDir(), { recursive: true, force: true });
  const env = { ...process.env, THREADS: threads, ANSWERS_FILE: home('answers') };
  const { status, stdout, stderr } = cdce(args, { node: PRELOAD, env });
  const projects = path.join(configDir(), 'projects');
  const files = filesUnder(projects).map((name) => [name, read(path.join(projects, name))]);
  return { outcome: { status, stdout, stderr, files }, answers: Number(read(home('answers'))) };
}

function expectSameOnTwoThreads(args) {
  const alone = runWith('one', args);
  expect(alone.answers).toBe(0);
  for (const threads of ['dying', 'two']) {
    const shared = runWith(threads, args);
    expect(shared.answers).toBeGreaterThan(2);
    expect(shared.outcome).toEqual(alone.outcome);
  }
  return alone.outcome;
}

describe('doctor', () => {
  function manySessions() {
    const cases = fixturesIn('damaged');
    for (const [at, { bytes }] of cases.entries()) {
      write(home('sessions', `${at}-damaged.jsonl`), bytes);
      const s = new SessionBuilder(`bulk ${at}`);
      s.parallelTurn(() => ({ content: 'bed of beans '.repeat(2e6 / cases.length) }));
      write(home('sessions', `${at}-healthy.jsonl`), s.bytes);
    }
    write(home('sessions', '50-zip.jsonl'), Buffer.from('PK\x03\x04\0\0'));
    return cases;
  }

  test('gives each file its own findings, with a second thread, without one, and where it dies', () => {
    const cases = manySessions();
    const { stdout, stderr } = expectSameOnTwoThreads(['doctor', 'sessions', '--json']);
    const reports = new Map(JSON.parse(stdout).files.map((report) => [path.basename(report.path), report]));
    for (const [at, { name }] of cases.entries()) {
      expect(reports.get(`${at}-healthy.jsonl`).verdict).toBe('healthy');
      expect(reports.get(`${at}-damaged.jsonl`).bytes, name).toBe(cases[at].bytes.length);
    }
    expect(stderr).toContain('50-zip.jsonl');
  });

  test('does without where Node is not permitted a thread', () => {
    manySessions();
    const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
    const { stdout } = cdce(['doctor', 'sessions'], { node: [flag, '--allow-fs-read=*'] });
    expect(stdout).toBe(cdce(['doctor', 'sessions']).stdout);
  });

  test('hands its options to the second thread, and caches what that found', () => {
    manySessions();
    const args = ['doctor', 'sessions', '--strict', '--ignore', 'parent-chain', '--json'];
    const outcome = expectSameOnTwoThreads(args);
    expect(runWith('two', args, true)).toEqual({ outcome, answers: 0 });
  });
});

describe('convert --all', () => {
  const upload = (name) => ({ file_uuid: uuid(name), file_name: `${name}.pdf`, file_kind: 'document' });
  const thinking = { type: 'thinking', thinking: 'Beans like warmth.' };
  const LATE = { ...PROJECT, uuid: uuid('late'), name: 'Late' };

  /** Of each kind several, so that both threads meet it. */
  const chats = () =>
    Array.from({ length: 12 }, (_, at) => [
      longChat(`twice ${at}`, at % 2 ? 4 : 6, 100),
      longChat(`twice ${at}`, at % 2 ? 6 : 4, 100),
      longChat(`bulk ${at}`, 20, 25_000),
      longChat(`over the budget ${at}`, 40, 25_000),
      chatOf(`works ${at}`, ['Plan the beds', [thinking, ...create('plan.md', `Bed ${at}`)]]),
      chatOf(`found ${at}`, [{ text: 'Read it', files: [upload('found')] }, 'Done']),
      chatOf(`lost ${at}`, [{ text: 'Read it', files: [upload('lost')] }, 'Done']),
      { ...longChat(`in a project ${at}`, 2, 100), project_uuid: PROJECT.uuid },
      { ...longChat(`before its project ${at}`, 2, 100), project_uuid: LATE.uuid },
      chatOf(`unreadable ${at}`, [{ sender: 'nobody', text: 'x'.repeat(5000) }]),
      chatOf(`shell ${at}`, []),
    ]).flat();

  test('writes and reports the same with a second thread, without one, and where it dies', () => {
    write(home('export', 'conversations.json'), [...chats(), LATE]);
    write(home('export', 'projects.json'), [PROJECT]);
    write(home('export/files', `${uuid('found')}.pdf`), pdf(1));
    const { sessions, failures, shells } = JSON.parse(
      expectSameOnTwoThreads(['convert', 'export/conversations.json', '--all', '--json']).stdout,
    );
    const of = (title) => sessions.filter((session) => session.title === title);
    expect([sessions.length, failures.length, shells]).toEqual([108, 12, 12]);
    expect(of('twice 10').map(({ outcome }) => outcome)).toEqual(['created', 'unchanged']);
    expect(of('twice 11').map(({ outcome }) => outcome)).toEqual(['created', 'extended']);
    expect([...of('found 11'), ...of('lost 11')].map(({ carried }) => carried.documents)).toEqual([1, 0]);
    expect(of('in a project 11')[0].project).toBe(PROJECT.name);
    expect(read(of('over the budget 11')[0].transcript)).toContain('say-0 ');
    expect(read(of('works 11')[0].stored[0].path)).toBe('Bed 11');
  });

  test.each([
    [['--keep-tools', '--flatten-thinking', '--max-tokens', '60k', '--slug', 'beds', '--version', '2.1.200']],
    [['--cwd', 'garden', '--git-branch', 'spring']],
    [['--dry-run']],
  ])('hands %j to the second thread', async (options) => {
    write(home('export.zip'), await zipOf({ 'conversations.json': chats() }));
    const { files } = expectSameOnTwoThreads(['convert', 'export.zip', '--all', ...options]);
    expect(files.length > 0).toBe(options[0] !== '--dry-run');
  });
});
