import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { convert } from '../../../src/index.ts';
import { chatOf } from '../../support/chat-builder.js';
import { cdce, cdceJson, filesUnder, home, read, write, zipOf } from '../../support/harness.js';
import { EXPORT } from '../../support/imports.js';

describe('exports', () => {
  const chats = JSON.parse(read(EXPORT));
  const unreadable = Buffer.from('never opened');
  const manifest = {
    data_files: ['000', '001'].map((part) => ({
      category: 'conversations',
      filename: `conversations-${part}.zip`,
      export_url: 'http://127.0.0.1:9/',
    })),
  };
  const splitExport = async () => {
    write(home('x/conversations-000.zip'), await zipOf({ 'conversations.json': chats.slice(0, 1) }));
    write(home('x/conversations-001.zip'), await zipOf({ 'conversations.json': chats.slice(1) }));
    write(home('x/light_metadata-000.zip'), unreadable);
    return write(home('x/manifest-1.json'), manifest);
  };
  const singles = Object.fromEntries(chats.map((chat) => [`${chat.name || 'gone'}.json`, chat]));
  const oldZip = () => zipOf({ 'users.json': unreadable, 'projects/a.json': unreadable, 'conversations.json': chats });

  test.each(
    Object.entries({
      json: () => [[EXPORT]],
      stdin: () => [['-'], read(EXPORT)],
      zip: async () => [[write(home('data.zip'), await oldZip())]],
      'zip on stdin': async () => [['-'], await oldZip()],
      'split, by folder': async () => [[path.dirname(await splitExport())]],
      'split, by manifest': async () => [[await splitExport()]],
      'split, by zips': async () =>
        (await splitExport()) && [
          filesUnder(home('x'))
            .filter((name) => name.endsWith('.zip'))
            .map((name) => home('x', name)),
        ],
      'zip of chats': async () => [[write(home('bulk.zip'), await zipOf({ ...singles, 'export_summary.json': {} }))]],
      'folder of chats': () =>
        Object.entries(singles).map(([name, chat]) => write(home('x', name), chat)) && [[home('x')]],
    }),
  )('%s converts whole', async (_, make) => {
    const [inputs, input] = await make();
    const { sessions, shells, failures } = cdceJson(['convert', ...inputs, '--all'], { input });
    expect([sessions.map(({ title }) => title).sort(), shells, failures]).toEqual([
      ['Compost ratios', 'Plan the garden', 'Seed labels'],
      1,
      [],
    ]);
  });

  test('lists, and chooses by id or words; with no clear choice it names the candidates and writes nothing', () => {
    expect(cdce(['convert', EXPORT, '--list']).stdout).toMatch(
      new RegExp(`${chats[0].uuid}  2024-09-01 .* Seed labels`),
    );
    for (const choice of [[], ['--chat', 'l']])
      expect(cdce(['convert', EXPORT, ...choice])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(chats[0].uuid),
      });
    expect(filesUnder(home())).toEqual([]);
    expect(
      cdceJson(['convert', EXPORT, '--chat', 'RATIOS compost', '--chat', chats[0].uuid]).sessions.map(
        ({ chat }) => chat,
      ),
    ).toEqual([chats[1].uuid, chats[0].uuid]);
  });

  test('one bad chat, or a missing part, fails by itself', async () => {
    const file = write(home('mixed.json'), [chats[0], { chat_messages: 5 }, null, chats[1]]);
    expect(cdce(['convert', file, '--all'])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('2 chats; 2 failed'),
    });
    await splitExport();
    fs.rmSync(home('x/conversations-000.zip'));
    expect(cdce(['convert', home('x'), '--all'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('conversations-000.zip'),
    });
  });

  test('a zip with a wrong checksum is refused', async () => {
    const zip = await zipOf({ 'conversation.json': chatOf('sum', ['beans']) }, { compress: false });
    zip.write('leeks', zip.indexOf('beans'));
    await expect(convert(zip)).rejects.toThrow('checksum');
  });
});

describe('chats under any name', () => {
  const names = ['projects', 'feedback', 'memories', 'users', 'manifest', 'projects/a', 'frames/b', 'deep/files/c'];
  const files = Object.fromEntries(names.map((name) => [`${name}.json`, chatOf(name, ['beans'])]));

  test.each(['folder', 'zip'])('in a %s are told by their content', async (kind) => {
    const all = { ...files, 'design_chats/d.json': { messages: [] }, 'feedback-1.json': Buffer.from('junk') };
    for (const [name, content] of Object.entries(all)) write(home('x', name), content);
    const input = kind === 'zip' ? write(home('x.zip'), await zipOf(all)) : home('x');
    const { sessions, failures } = cdceJson(['convert', input, '--all']);
    expect([sessions.map(({ title }) => title).sort(), failures]).toEqual([names.toSorted(), []]);
  });

  test('fail aloud when they are cut off', () => {
    write(home('x/feedback.json'), JSON.stringify(files['feedback.json']).slice(0, -9));
    write(home('x/a.json'), files['users.json']);
    expect(cdceJson(['convert', 'x', '--all']).failures).toMatchObject([
      { message: expect.stringContaining('cut off') },
    ]);
  });
});

describe('--chat', () => {
  const chat = chatOf('Beans', ['say-001']);

  test('reports an input that cannot be read', () => {
    const inputs = [write(home('a.json'), chat), write(home('b.json'), '{"chat_messages":['), home('c.json')];
    const { status, stdout } = cdce(['convert', ...inputs, '--chat', 'beans', '--json']);
    expect([status, JSON.parse(stdout)]).toMatchObject([
      1,
      { sessions: [{ title: 'Beans' }], failures: inputs.slice(1).map((origin) => ({ origin })) },
    ]);
    expect(cdce(['convert', ...inputs, '--chat', 'leeks'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('b.json'),
    });
  });

  test.each([
    `https://claude.ai/chat/${chat.uuid}`,
    `claude.ai/chat/${chat.uuid.toUpperCase()}/?from=share#end`,
    chat.uuid.slice(0, 8),
    'BEANS',
    'say-001',
  ])('%s lists the chat that it converts', (selector) => {
    const input = write(home('a.json'), [chatOf('Leeks', ['say-002']), chat]);
    const run = (...flags) => cdceJson(['convert', input, '--chat', selector, ...flags]);
    expect([run('--list').chats.map(({ id }) => id), run().sessions.map((each) => each.chat)]).toEqual([
      [chat.uuid],
      [chat.uuid],
    ]);
  });
});
