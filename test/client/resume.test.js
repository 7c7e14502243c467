import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { convert, diagnose, repair } from '../../src/index.ts';
import { longChat } from '../support/chat-builder.js';
import {
  brokenSession,
  cdce,
  configDir,
  fixture,
  fixturesIn,
  folder,
  home,
  install,
  read,
  sentTags,
  session,
  write,
} from '../support/harness.js';
import { overlongSession, work } from '../support/long-session.js';
import { grabbed, PROJECT, projectChat, sourceUrl } from '../support/project-chat.js';
import { wordySession } from '../support/projects.js';
import { tagsIn, uuid } from '../support/session-builder.js';
import { VERSIONS } from './install-clients.js';
import { resume } from './stand-in.js';

const project = () => folder('my garden_v1.0');

/** What the API would refuse, judged on the request alone and with none of cdce's code. */
function expectAcceptable(messages) {
  const blocksAt = (at) =>
    [messages[at]?.content ?? []]
      .flat()
      .map((block) => (typeof block === 'string' ? { type: 'text', text: block } : block));
  const idsAt = (at, type, key) =>
    blocksAt(at)
      .filter((block) => block.type === type)
      .map((block) => block[key])
      .sort();
  for (const at of messages.keys()) {
    expect(idsAt(at + 1, 'tool_result', 'tool_use_id')).toEqual(idsAt(at, 'tool_use', 'id'));
    expect(blocksAt(at).at(-1).type).not.toBe('thinking');
    for (const block of blocksAt(at)) {
      if (block.type === 'text') expect(block.text).toMatch(/\S/);
      if (block.type === 'thinking') expect(block.signature).toMatch(/./);
      if (block.type === 'tool_use')
        expect(block).toMatchObject({
          id: expect.stringMatching(/^[\w-]+$/),
          name: expect.stringMatching(/^.{1,200}$/),
        });
    }
  }
  expect(JSON.stringify(messages)).not.toMatch(/"(uuid|start_timestamp|stop_timestamp)":|\\ud83c"|Tool result missing/);
}

describe.each(VERSIONS)('client %s', (version) => {
  async function request(id, cwd = project()) {
    const requests = await resume(version, { id, cwd, home: home(), configDir: configDir() });
    expect(requests).toHaveLength(1);
    expectAcceptable(requests[0]);
    return requests[0];
  }

  const cases = ['damaged', 'healthy'].flatMap(fixturesIn).filter(({ sent }) => sent.length);
  test.each(cases)('resumes $name whole after a repair', async ({ name, bytes, sent }) => {
    await repair(install({ id: uuid(name), bytes }, project()));
    expect(tagsIn(await request(uuid(name)))).toEqual(sent);
  });

  test('without the repair, it forgets what cdce says it would', async () => {
    const s = brokenSession();
    install(s, project());
    expect(tagsIn(await request(s.id))).toEqual(sentTags(s.bytes));
    expect(sentTags(s.bytes)).toHaveLength(2);
  });

  test.each([{}, { keepTools: true }, { flattenThinking: true }])(
    'resumes a chat converted with %j, and leaves it healthy',
    async (options) => {
      const { sessionId, path } = await convert(fixture('chats/full'), { ...options, cwd: project() });
      const sent = sentTags(read(path));
      expect(tagsIn(await request(sessionId))).toEqual(sent);
      expect((await diagnose(path)).verdict).toBe('healthy');
      const continued = read(path);
      expect([(await convert(fixture('chats/full'), { cwd: project() })).outcome, read(path)]).toEqual([
        'unchanged',
        continued,
      ]);
    },
  );

  test.each([
    'export/conversations.json',
    ...fs.readdirSync(fixture('chats/exporters')).map((name) => `exporters/${name}`),
  ])('resumes the chats of %s', async (name) => {
    for (const { sessionId, path } of JSON.parse(
      cdce(['convert', fixture('chats', name), '--all', '--json', '--cwd', project()]).stdout,
    ).sessions) {
      const sent = sentTags(read(path));
      expect(tagsIn(await request(sessionId))).toEqual(sent);
    }
  });

  test.each([{}, { keepTools: true }, { maxTokens: 8000 }])(
    'sends the project and the files of a chat converted with %j',
    async (options) => {
      const chat = projectChat(Array.from({ length: 40 }, () => 'Dig the bed over. '.repeat(100)));
      const { sessionId, stored } = await convert(grabbed(chat), { ...options, cwd: project() });
      const sent = JSON.stringify(await request(sessionId));
      expect(stored).toHaveLength(5);
      for (const part of [PROJECT.prompt_template, ...stored.map(({ path }) => path)]) expect(sent).toContain(part);
      expect(sent.split(sourceUrl(2))).toHaveLength(options.maxTokens ? 1 : 2);
    },
  );

  test('resumes the one session of a chat that was imported from two folders', async () => {
    await convert(grabbed(), { cwd: project() });
    const { sessionId, cwd } = await convert(grabbed(projectChat(['say-005', 'say-006'])), { cwd: folder('other') });
    expect(tagsIn(await request(sessionId, cwd)).at(-1)).toBe('say-006');
  });

  test('finds an import in a project with a very long path', async () => {
    const cwd = folder(`${'庭🌱 long'.repeat(15)}/${'path'.repeat(30)}`);
    const { sessionId } = await convert(fixture('chats/exporters/wrapped.json'), { cwd });
    expect(tagsIn(await request(sessionId, cwd))).toEqual(['say-001', 'say-002']);
  });

  test.each([500, 1200])('resumes a chat of %i long messages under the budget', async (count) => {
    const { sessionId } = await convert(write(home('chat.json'), longChat('long', count, 6000)), { cwd: project() });
    const sent = JSON.stringify(await request(sessionId));
    expect(sent.length / 3).toBeLessThan(150_000);
    expect(sent).toMatch(new RegExp(`say-0 .*say-${count - 3} .*say-${count - 1} `));
  });

  test('sends all the dialogue of a session trimmed to 25%, in a third of the bytes', async () => {
    const s = session('worked', (s) => work(s, 40));
    const file = install(s, project());
    const whole = JSON.stringify(await request(s.id));
    write(file, s.bytes);
    cdce(['trim', file, '--max-tokens', '25%']);
    const sent = JSON.stringify(await request(s.id));
    expect(sent.match(/say-\d+/g)).toEqual(s.expected);
    expect(sent.length).toBeLessThan(whole.length / 3);
  });

  test('resumes a trimmed session with its last turns whole', async () => {
    const s = overlongSession();
    cdce(['trim', install(s, project())]);
    const messages = await request(s.id);
    expect(JSON.stringify(messages).length / 3).toBeLessThan(150_000);
    expect(tagsIn(messages.slice(1)).slice(-16)).toEqual(s.expected.slice(-16));
  });

  test('resumes the branch that --leaf chose', async () => {
    const { bytes } = cases.find(({ name }) => name === 'branches/command-off-the-root');
    const file = install({ id: uuid('leaf'), bytes }, project());
    await repair(file, { leaf: (await diagnose(file)).findings.find(({ branches }) => branches).branches[1].id });
    expect(tagsIn(await request(uuid('leaf')))).toEqual(['say-001', 'say-002', 'say-003']);
  });

  test('resumes a moved session from its new folder', async () => {
    const s = brokenSession();
    await repair(install(s, home('old')));
    cdce(['move', s.id, '--cwd', project()]);
    expect(tagsIn(await request(s.id))).toEqual(s.expected);
  });

  test.each([
    ['trim', wordySession, () => ['trim', '--max-tokens', '2000']],
    [
      '--leaf',
      () => session('forked', (s) => [s.turn(), s.rewound(), s.turn()]),
      (s) => ['fix', '--leaf', s.lines[3].uuid],
    ],
    ['a chain repair', brokenSession, () => ['fix']],
  ])(
    'after the undo of %s, it sends the old history and then the turns that it took since',
    async (_, make, change) => {
      const s = make();
      install({ id: uuid('before'), bytes: s.bytes }, project());
      const history = tagsIn(await request(uuid('before')));
      expect(cdce([...change(s), install(s, project())]).status).toBe(0);
      await request(s.id);
      await request(s.id);
      expect(cdce(['undo', s.id]).status).toBe(0);
      const messages = await request(s.id);
      expect(tagsIn(messages)).toEqual(history);
      const replies = messages.filter(({ role }) => role === 'assistant');
      expect(replies.map((reply) => tagsIn(reply).length > 0).slice(-3)).toEqual([true, false, false]);
    },
  );
});
