import { describe, expect, test } from 'vitest';
import { convert } from '../../../src/index.ts';
import { chatOf } from '../../support/chat-builder.js';
import { cdce, cdceJson, configDir, filesUnder, home, write, zipOf } from '../../support/harness.js';
import { sentText, storedBy } from '../../support/imports.js';
import { PROJECT } from '../../support/project-chat.js';
import { uuid } from '../../support/session-builder.js';

const chats = [chatOf('Beans', ['say-001', 'say-002']), chatOf('Leeks', ['say-003', 'say-004'])];
const OTHER = {
  uuid: uuid('kitchen'),
  name: 'Kitchen garden',
  prompt_template: 'Be brief.',
  docs: null,
  creator: { full_name: 'X' },
};
const apart = { [`projects/${PROJECT.uuid}.json`]: PROJECT, [`projects/${OTHER.uuid}.json`]: OTHER };

function inFolder(files) {
  for (const [name, content] of Object.entries(files)) write(home('x', name), content);
  return home('x');
}

describe.each(
  Object.entries({
    'one zip': async () => [
      [write(home('data.zip'), await zipOf({ 'conversations.json': chats, 'projects.json': [PROJECT, OTHER] }))],
    ],
    'a zip on stdin': async () => [['-'], await zipOf({ 'conversations.json': chats, ...apart })],
    'a folder': () => [[inFolder({ 'conversations.json': chats, ...apart })]],
    'a file beside its projects': () => [[`${inFolder({ 'conversations.json': chats, ...apart })}/conversations.json`]],
    'any name': () => [[inFolder({ 'a.json': chats, 'z.json': `\ufeff${JSON.stringify([PROJECT, OTHER], null, 2)}` })]],
    'a split export': async () => {
      const data_files = ['conversations', 'projects'].map((category) => ({
        category,
        filename: `${category}-000.zip`,
      }));
      const parts = {
        'conversations-000.zip': await zipOf({ 'conversations.json': chats }),
        'projects-000.zip': await zipOf(apart),
      };
      return [[`${inFolder({ ...parts, 'manifest-1.json': { data_files } })}/manifest-1.json`]];
    },
  }),
)('an export as %s', (_, make) => {
  test('lists its projects, and --project attaches one', async () => {
    const [inputs, input] = await make();
    expect(cdceJson(['convert', ...inputs, '--list'], { input })).toMatchObject({
      projects: [
        { id: PROJECT.uuid, name: 'Allotment', documents: 1 },
        { name: 'Kitchen garden', documents: 0 },
      ],
      failures: [],
    });
    const { sessions } = cdceJson(['convert', ...inputs, '--all', '--project', 'allotment'], { input });
    expect(sessions.map(storedBy)).toEqual(Array(2).fill({ 'project/site rules.md': 'No hoses after nine.\n' }));
    expect(sentText(sessions[1])).toMatch(/litres and metres[\s\S]*site rules\.md[\s\S]*say-003/);
  });
});

test('no project is attached unasked, unless the chat names it', async () => {
  const input = inFolder({ 'conversations.json': [chats[0], { ...chats[1], project_uuid: OTHER.uuid }], ...apart });
  expect(cdceJson(['convert', input, '--all']).sessions.map(({ project }) => project)).toEqual([
    undefined,
    'Kitchen garden',
  ]);
  expect(cdce(['convert', input, '--list']).stdout).toMatch(/1 document +Allotment[\s\S]*--project NAME/);
  expect(await convert(input, { chat: 'Beans', project: 'kitchen' })).toMatchObject({
    outcome: 'replaced',
    project: 'Kitchen garden',
    leftOut: [],
  });
});

test.each(['orchard', 't'])('--project %s names the candidates, and writes nothing', (name) => {
  const { status, stderr } = cdce([
    'convert',
    inFolder({ 'conversations.json': chats, ...apart }),
    '--all',
    '--project',
    name,
  ]);
  expect([status, stderr, filesUnder(configDir())]).toEqual([2, expect.stringMatching(/Allotment[\s\S]*Kitchen/), []]);
});

test.each([
  ['{"uuid":"a","name":"Cut","prompt_templ', 'cut off'],
  [{ ...OTHER, docs: [{ content: 5 }] }, 'docs.0.content'],
  [{ ...OTHER, prompt_template: ['a'] }, 'prompt_template'],
  ['{"name": oops}', 'not valid JSON'],
  [{ name: 'No more' }, 'not a claude.ai project'],
  ['', 'empty'],
])('the project file %j gets one error, and fails alone', (content, cause) => {
  const input = inFolder({ 'conversations.json': chats, 'projects/good.json': PROJECT, 'projects/bad.json': content });
  const { status, stdout, stderr } = cdce(['convert', input, '--all', '--project', 'Allotment', '--json']);
  expect([status, JSON.parse(stdout).sessions.map(({ project }) => project)]).toEqual([1, ['Allotment', 'Allotment']]);
  expect(stderr.trim().split('\n')).toEqual([expect.stringMatching(new RegExp(`bad.json.*${cause}`))]);
  expect(cdce(['convert', input, '--all'])).toMatchObject({ status: 0, stderr });
});
