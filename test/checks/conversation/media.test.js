import { randomBytes } from 'node:crypto';
import zlib from 'node:zlib';
import { imageMeta } from 'image-meta';
import { PDFDocument } from 'pdf-lib';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { diagnose } from '../../../src/index.ts';
import { countPages } from '../../../src/session/record/pdf-pages.ts';
import { failing, promptWith, replyWith } from '../../support/cases/parts.js';
import { session } from '../../support/harness.js';
import { expectUntouched, repaired, typesOf } from '../../support/repairing.js';
import { media, pdf, png, text } from '../../support/session-builder.js';

const [small, other] = [media(png(8, 8)), media(png(9, 9))];
const paper = media(pdf(), 'application/pdf');
const mediaOf = (blocks) =>
  blocks.flatMap((block) => (Array.isArray(block.content) ? block.content : block)).filter(({ source }) => source);
const refusedAt = (block, message) => (s) => [s.ask([block, text(s.tag())]), s.apiError(`API Error: 400 ${message}`)];

async function book(pages, useObjectStreams) {
  const document = await PDFDocument.create();
  for (let page = 0; page < pages; page++) document.addPage();
  return media(await document.save({ useObjectStreams }), 'application/pdf');
}

test.each([true, false])('pages are counted, with object streams: %s', async (useObjectStreams) => {
  const [long, half] = [await book(700, useObjectStreams), await book(350, useObjectStreams)];
  await expectUntouched(promptWith(half));
  const { faults, blocks } = await repaired(promptWith(long));
  expect([faults, blocks[0]]).toEqual([['documents'], text('[document removed: it takes the request past 600 pages]')]);
  const both = await repaired((s) => [promptWith(half)(s), promptWith(half)(s)]);
  expect(typesOf(both.blocks)).toEqual(['text', 'text', 'text', 'document', 'text', 'text']);
});

test('a PDF that unpacks to a huge size is not unpacked', async () => {
  const packed = zlib.deflateSync(
    Buffer.concat([Buffer.from('2 0 <</Type /Pages /Count 3>>'), Buffer.alloc(70e6, ' ')]),
  );
  const head = `%PDF-1.5\n1 0 obj <</Type /ObjStm /N 1 /First 4 /Filter /FlateDecode /Length ${packed.length}>>\nstream\n`;
  expect(
    await countPages(Buffer.concat([Buffer.from(head), packed, Buffer.from('\nendstream\nendobj\n%%EOF\n')])),
  ).toBeUndefined();
});

const withBoth = (s) => [promptWith(small)(s), promptWith(paper)(s), s.toolTurn({}, { content: [other] })];

test.each([
  ['this model does not support image input', [paper]],
  ['模型不支持图片', [paper]],
  ['Unsupported content type: document', [small, other]],
  ['acme is not a multimodal model', []],
  ['At most 1 image(s) may be provided in one request.', [paper, other]],
  ['image exceeds 5 MB maximum: 6000000 bytes > 5242880 bytes', [small, paper, other]],
  ['Could not process image', [small, paper, other]],
])('after "%s", only what it is about goes', async (message, left) => {
  expect(mediaOf((await repaired(failing(message, withBoth))).blocks)).toEqual(left);
});

test('an unreadable image is the one that the API has never taken', async () => {
  const { blocks } = await repaired((s) => [promptWith(small)(s), refusedAt(other, 'Could not process image')(s)]);
  expect(mediaOf(blocks)).toEqual([small]);
});

test('a fault in the bytes explains the error, so sound images stay', async () => {
  const { blocks } = await repaired((s) => [
    s.ask([media(png(9, 9), 'image/gif'), small]),
    s.apiError('API Error: 400 Could not process image'),
  ]);
  expect(blocks).toEqual([other, small]);
});

test('an image is scaled to a stated limit', async () => {
  const { blocks } = await repaired(
    refusedAt(media(png(1800, 900)), 'image dimensions exceed the maximum of 1024 pixels'),
  );
  expect(imageMeta(Buffer.from(blocks[0].source.data, 'base64'))).toMatchObject({ width: 1024, height: 512 });
});

test("a gateway's lower limit on the request is met", async () => {
  const noise = await sharp(randomBytes(3e6), { raw: { width: 1000, height: 1000, channels: 3 } })
    .png()
    .toBuffer();
  const { blocks } = await repaired(refusedAt(media(noise), 'total message size 4100000 exceeds limit 2097152'));
  expect(blocks[0].source.data.length).toBeLessThan(1_800_000);
});

test.each([paper, small])('bare refusals name the media that they began after', async (block) => {
  const s = session('bare', (s) => [
    promptWith(other)(s),
    failing('Invalid request', refusedAt(block, 'Invalid request'))(s),
  ]);
  expect((await diagnose(s.bytes)).findings).toMatchObject([
    { check: 'recorded-error', severity: 'error', line: 3, fixable: false, next: 'fix TARGET --drop-media 3' },
  ]);
});

test('bare refusals do not accuse media that the API took, or that came later', () =>
  expectUntouched((s) => [failing('Invalid request', promptWith(paper))(s), refusedAt(small, 'Invalid request')(s)]));

test('bare refusals do not accuse media where another fault explains them', async () => {
  const { faults, blocks } = await repaired((s) => [
    s.ask([paper, text('')]),
    s.apiError('API Error: 400 Invalid request'),
  ]);
  expect([faults, blocks]).toEqual([['empty-content'], [paper]]);
});

test.each([small, paper])('media in a reply moves to a message after it', async (block) => {
  const { faults, blocks } = await repaired(replyWith(() => [block]));
  expect(faults).toEqual(['block-types']);
  expect(blocks.slice(1)).toEqual([
    text(`[${block.type}]`),
    text('say-002'),
    text('[Attached to the reply above:]'),
    block,
  ]);
});

test("an image in another provider's result is kept, and not in the reply", async () => {
  const halves = [
    { type: 'server_tool_use', id: 'call_1', name: 'draw', input: {} },
    { type: 'tool_result', tool_use_id: 'call_1', content: [small] },
  ];
  const { faults, blocks } = await repaired(replyWith(() => halves));
  expect([faults, blocks.at(-1)]).toEqual([['server-tools'], small]);
});
