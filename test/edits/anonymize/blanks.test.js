import { randomBytes } from 'node:crypto';
import { PDFDocument } from 'pdf-lib';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { faithfulCopy, faultsOf } from '../../support/anonymizing.js';
import { recordsOf, session } from '../../support/harness.js';
import { media, png } from '../../support/session-builder.js';

const showing = (...blocks) =>
  session('media', (s) => [s.ask(blocks), s.reply(), s.meta('custom-title', { customTitle: 'Pictures' })]).bytes;
const checksOf = async (bytes) => (await faultsOf(bytes)).findings.map(({ check }) => check);
const blanksOf = async (bytes) =>
  recordsOf(await faithfulCopy(bytes))[0].message.content.map(({ source }) => Buffer.from(source.data, 'base64'));

describe.each(['png', 'jpeg', 'gif', 'webp'])('a %s', (format) => {
  const photo = (width = 301, height = 203) =>
    sharp(randomBytes(width * height * 3), { raw: { width, height, channels: 3 } })
      .withExif({ IFD0: { Artist: 'Photographer' } })
      .toFormat(format)
      .toBuffer();

  test('becomes a blank one of its format, dimensions and size, with no metadata', async () => {
    const [first, second] = [await photo(), await photo()];
    const [blank, same, other] = await blanksOf(
      showing(...[first, first, second].map((bytes) => media(bytes, `image/${format}`))),
    );
    const { exif, ...facts } = await sharp(blank).metadata();
    expect(facts).toMatchObject({ format, width: 301, height: 203 });
    expect([exif, blank.includes('Photographer')]).toEqual([undefined, false]);
    expect(new Set(await sharp(blank).removeAlpha().raw().toBuffer()).size).toBe(1);
    expect(Math.abs(blank.length - first.length)).toBeLessThan(13);
    expect([blank.equals(same), blank.equals(other)]).toEqual([true, false]);
  });

  test.each([
    ['cut off', async () => media((await photo()).subarray(0, 9000).fill(0, 8980), `image/${format}`)],
    ['mislabelled', async () => media(await photo(), format === 'png' ? 'image/gif' : 'image/png')],
    ['too wide', async () => media(await photo(8001, 2), `image/${format}`)],
  ])('that is %s stays so', async (_, make) => {
    expect(await checksOf(await faithfulCopy(showing(await make())))).toEqual(['images']);
  });
});

test.each([
  ['too heavy', () => media(png(2000, 2000, 0))],
  ['an error page', () => media('<html>No access for the payroll team</html>')],
  [
    'a data URL',
    (block) => ({ ...block, source: { ...block.source, data: `data:image/png;base64,${block.source.data}` } }),
  ],
  [
    'in wrapped base64',
    (block) => ({ ...block, source: { ...block.source, data: block.source.data.replace(/.{20}/g, '$&\n') } }),
  ],
])('an image that is %s stays so', async (_, make) => {
  const bytes = showing(make(media(png(9, 9))));
  expect(await checksOf(bytes)).toEqual(['images']);
  expect(String((await blanksOf(bytes))[0])).not.toContain('payroll');
});

test.each([
  [3, []],
  [601, ['documents']],
])('a compressed PDF of %i pages becomes as many empty ones', async (pages, checks) => {
  const original = await PDFDocument.create();
  for (let page = 0; page < pages; page++) original.addPage().drawText('Payroll');
  original.setAuthor('Payroll');
  const bytes = showing(media(await original.save(), 'application/pdf'));
  const blank = await PDFDocument.load((await blanksOf(bytes))[0], { updateMetadata: false });
  expect([blank.getPageCount(), blank.getAuthor(), blank.getPage(0).node.Contents()]).toEqual([
    pages,
    undefined,
    undefined,
  ]);
  expect(await checksOf(bytes)).toEqual(checks);
});
