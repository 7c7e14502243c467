import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { PDFDocument } from 'pdf-lib';
import { describe, expect, test } from 'vitest';
import { convert, diagnose } from '../../../src/index.ts';
import { chatOf, longChat } from '../../support/chat-builder.js';
import { cdce, filesUnder, home, read, sentContent, write } from '../../support/harness.js';
import { fromDisk, inMemory, leftOutOf, sentText } from '../../support/imports.js';
import { markedChats } from '../../support/marked-chats.js';
import { BINARY, present, send, tool } from '../../support/project-chat.js';
import { runs } from '../../support/runs.js';
import { png, text, uuid } from '../../support/session-builder.js';

const sentMedia = (result) => sentContent(read(result.path)).flatMap((blocks) => blocks.filter(({ source }) => source));

function withUploads(files, options) {
  const entries = files.map(([file_name, file_kind, bytes], at) => {
    write(home(`files/${uuid(at)}.bin`), bytes);
    return { file_uuid: uuid(at), file_name, file_kind };
  });
  return fromDisk(chatOf('uploads', [{ content: [text('Look.')], files: entries }, 'Seen.']), options);
}

async function pdfOf(pages) {
  const document = await PDFDocument.create();
  for (let page = 0; page < pages; page++) document.addPage();
  return Buffer.from(await document.save({ useObjectStreams: false }));
}

describe('an unnamed paste', () => {
  const paste = (file) => ({
    content: [text('Read this.')],
    attachments: [{ file_name: '', extracted_content: 'pasted beans' }],
    files: [{ file_name: '', ...file }],
  });

  test.each([{}, { file_uuid: uuid('gone') }, { file_uuid: uuid('here') }])(
    'listed as %j is carried, once',
    async (file) => {
      write(home(`files/${uuid('here')}.bin`), 'pasted beans');
      const result = await fromDisk(chatOf('paste', [paste(file), 'Read.']));
      expect([result.carried.attachments, result.leftOut]).toEqual([1, []]);
      expect(sentText(result)).toBe('[Attachment: pasted text]\n```\npasted beans\n```\nRead this.\nRead.');
    },
  );

  test('does not hide an unnamed image that is missing', async () => {
    expect(leftOutOf(await fromDisk(chatOf('paste', [paste({ file_kind: 'image' }), 'Read.'])))).toEqual({ image: 1 });
  });
});

test('files that are not in the input, a compaction summary and unknown fields are counted by kind', async () => {
  const content = [
    ...present('a.docx'),
    ...send('b.zip'),
    { ...text('Done.'), margin_note: { body: 'psst' }, rank: 3 },
  ];
  const chat = chatOf('kinds', [
    'Go.',
    { content, compaction_summary: [text('So far')], sync_sources: [{ name: 'repo' }] },
  ]);
  const result = await fromDisk({ ...chat, pinned_note: 'hello', is_starred: true, owner_uuid: uuid(1) });
  expect(leftOutOf(result)).toEqual({
    file: 2,
    'compaction summary': 1,
    'margin_note field': 1,
    'sync_sources field': 1,
    'pinned_note field': 1,
  });
  expect(cdce(['convert', 'chat.json', '--dry-run', '--session-id', uuid(2)]).stdout).toMatch(
    /left out +2 files \(.*a\.docx.*b\.zip/,
  );
});

test("a message's `text` is sent where its blocks hold nothing", async () => {
  const result = await inMemory(
    chatOf('bare', ['Go.', { text: 'Gone.', content: [{ type: 'token_budget' }, text(' ')] }]),
  );
  expect(sentText(result)).toBe('Go.\nGone.');
});

test('an image that a tool viewed has its name', async () => {
  const view = (file, id) =>
    tool('view', { path: `/home/claude/${file}` }, { content: [{ type: 'image', file_uuid: id }] });
  const files = [{ file_uuid: uuid(1), file_name: 'listed.png', file_kind: 'image' }];
  const result = await fromDisk(
    chatOf('view', ['Look.', { content: [...view('x.png', uuid(1)), ...view('chart.png', uuid(2))], files }]),
  );
  expect(result.leftOut).toMatchObject([{ what: 'image', names: ['listed.png', 'chart.png'] }]);
  for (const id of [uuid(1), uuid(2)]) expect(sentText(result)).not.toContain(id);
  expect(sentText(result)).toMatch(/not carried over: listed\.png[\s\S]*not carried over: chart\.png/);
});

describe('the report says what the model gets', () => {
  test.each([
    [60, undefined, 'budget'],
    [120, 900_000, 'refuse'],
  ])('of a PDF with %i pages', async (pages, maxTokens, reason) => {
    const bytes = await pdfOf(pages);
    const result = await withUploads(
      [
        ['thesis.pdf', 'document', bytes],
        ['plot.png', 'image', png(4, 4)],
      ],
      { maxTokens },
    );
    expect([result.carried.documents, result.carried.images, sentMedia(result).length]).toEqual([0, 1, 1]);
    expect(result.leftOut).toMatchObject([
      { what: 'PDF', names: ['thesis.pdf'], reason: expect.stringContaining(reason) },
    ]);
    expect(fs.readFileSync(/(?:In full:|saved as) (.*\.pdf)/.exec(sentText(result))[1])).toEqual(bytes);
  });

  test.each([
    ['scan.bmp', 'image', Buffer.concat([Buffer.from('BM'), BINARY])],
    ['photo.heic', 'image', Buffer.concat([Buffer.from('\0\0\0\x18ftypheic'), BINARY])],
    ['data.xlsx', 'blob', BINARY],
    ['log.txt', 'blob', Buffer.from('a line\n'.repeat(200_000))],
  ])('of %s, which is kept as a file and named', async (name, kind, bytes) => {
    const result = await withUploads([
      [name, kind, bytes],
      ['wide.png', 'image', png(9000, 9)],
    ]);
    expect([result.carried.images, sentMedia(result).length]).toEqual([1, 1]);
    expect([result.leftOut, result.stored]).toMatchObject([[{ names: [name] }], [{ what: 'upload', name }]]);
    const [{ path: kept }] = result.stored;
    expect([path.basename(kept), fs.readFileSync(kept).equals(bytes), sentText(result).includes(kept)]).toEqual([
      name,
      true,
      true,
    ]);
    fs.rmSync(home('files'), { recursive: true });
    expect(await convert(home('chat.json'))).toMatchObject({ outcome: 'unchanged', stored: result.stored });
    expect(await convert(home('chat.json'), { slug: 'other' })).toMatchObject({
      outcome: 'replaced',
      stored: result.stored,
    });
  });

  test('of uploads whose message gave way to the budget', async () => {
    const chat = longChat('long', 60, 1800);
    ['data.xlsx', 'scan.bmp'].forEach((file_name, at) => {
      write(home(`files/${uuid(at)}.bin`), Buffer.concat([Buffer.from('BM'), BINARY]));
      chat.chat_messages[2 + at * 56].files = [{ file_uuid: uuid(at), file_name }];
    });
    const result = await fromDisk(chat, { maxTokens: 8000 });
    expect(result.stored.map(({ name }) => name)).toEqual(['data.xlsx', 'scan.bmp']);
    expect(sentText(result)).not.toContain('kept on disk');
    for (const { name, path: file } of result.stored) expect(sentText(result)).toContain(`"${name}" (70 kB): ${file}`);
  });

  test('of more images than a request takes', async () => {
    const result = await withUploads(Array.from({ length: 103 }, (_, at) => [`${at}.png`, 'image', png(2 + at, 2)]));
    expect([result.carried.images, result.leftOut]).toMatchObject([100, [{ names: ['0.png', '1.png', '2.png'] }]]);
  });

  test('of a chat that is shortened', async () => {
    const result = await inMemory(longChat('long', 60, 1800), { maxTokens: 8000 });
    const messages = sentContent(result.output).length - 1;
    expect([result.carried.messages, leftOutOf(result)]).toEqual([messages, { message: 60 - messages }]);
  });

  test.each([false, true])('of tool calls that became stubs (as blocks: %s)', async (keepTools) => {
    const turn = (at) => [
      'Go.',
      tool('repl', { code: `start-${at} ${'dig(); '.repeat(400)} mid-${at} ${'sow(); '.repeat(400)}` }),
    ];
    const result = await inMemory(chatOf('stubs', Array.from({ length: 12 }, (_, at) => turn(at)).flat()), {
      maxTokens: '50%',
      keepTools,
    });
    const whole = sentText(result).match(/mid-\d+/g).length;
    expect([whole < 12, result.carried.toolCalls, leftOutOf(result)['tool call']]).toEqual([true, whole, 12 - whole]);
  });
});

test('each piece of content in a chat is sent, stored or counted as left out', async () => {
  const options = fc.record({
    keepTools: fc.boolean(),
    flattenThinking: fc.boolean(),
    maxTokens: fc.constantFrom(undefined, 2500),
  });
  let run = 0;
  await fc.assert(
    fc.asyncProperty(markedChats, options, async ({ chat, files, markers }, chosen) => {
      const at = (...parts) => home(`run-${run}`, ...parts);
      run++;
      for (const [name, content] of files) write(at('in/files', name), content);
      const result = await convert(write(at('in/conversation.json'), chat), { ...chosen, configDir: at('config') });
      const sent = sentText(result);
      const counts = leftOutOf(result);
      const stored = result.stored
        .filter((file) => sent.includes(path.basename(file.path)) || counts['file list'] || counts['project text'])
        .map((file) => read(file.path))
        .join();
      const unsent = markers.filter(({ marker }) => !sent.includes(marker) && !stored.includes(marker));
      // Each piece that is not there uses up one of the count for its kind. A message's words go with the message.
      for (const { marker, kinds } of unsent) {
        const kind = kinds.find((each) => counts[each] > 0);
        expect(kind, `${marker} (${kinds})`).toBeDefined();
        if (kind !== 'message') counts[kind]--;
      }
      const everything = filesUnder(at('config'))
        .map((name) => read(at('config', name)))
        .join();
      for (const { marker, kinds } of markers)
        if (kinds[0] === 'private block') expect(everything).not.toContain(marker);
      const calls = markers.filter(({ kinds }) => kinds[0] === 'tool call');
      expect(result.carried.toolCalls).toBeLessThanOrEqual(calls.filter(({ marker }) => sent.includes(marker)).length);
      expect((await diagnose(result.path, { strict: true, configDir: at('config') })).verdict).toBe('healthy');
    }),
    runs(60),
  );
});
