import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { repair } from '../../src/index.ts';
import { failing, promptWith } from '../support/cases/parts.js';
import {
  cdce,
  cdceJson,
  filesUnder,
  home,
  install,
  read,
  recordsOf,
  sentContent,
  session,
} from '../support/harness.js';
import { linesChanged, media, pdf, png, text } from '../support/session-builder.js';

/** By the line that holds each. */
const BYTES = { 1: png(8, 8), 5: png(9, 9), 7: pdf(), 8: png(10, 10) };
const base64 = (line) => BYTES[line].toString('base64');
const gallery = () =>
  session('gallery', (s) => {
    promptWith(media(BYTES[1]))(s);
    const call = s.call();
    [s.ask(), s.reply([call])];
    s.answer(call, { content: [media(BYTES[5])] }, { toolUseResult: { type: 'image', file: { base64: base64(5) } } });
    s.reply();
    s.ask([media(BYTES[7], 'application/pdf'), text(s.tag())]);
    const content = { type: 'image', file: { base64: base64(8), type: 'image/png' } };
    s.link({ type: 'attachment', attachment: { type: 'file', filename: '/srv/garden/plan.png', content } });
    s.apiError('API Error: 400 Invalid request');
  });

const linesLeft = (file) =>
  Object.keys(BYTES)
    .filter((line) => read(file).includes(base64(line)))
    .map(Number);
const savedBy = (file) =>
  [...read(file).matchAll(/It is saved as (.+?)\]/g)].map(([, place]) => JSON.parse(`"${place}"`));

test.each([
  ['ID --drop-media', []],
  ['--drop-media ID', []],
  ['--all --drop-media', []],
  ['ID --drop-media 7', [1, 5, 8]],
  ['ID --drop-media 5 7', [1, 8]],
  ['ID --drop-media=5,7', [1, 8]],
  ['--drop-media 5 8 ID', [1, 7]],
  ['ID --drop-media 1 --drop-media 8', [5, 7]],
])('fix %s', (words, left) => {
  const s = gallery();
  const file = install(s);
  expect(cdce(['fix', ...words.replace('ID', s.id).split(' ')]).status).toBe(0);
  expect(linesLeft(file)).toEqual(left);
  const dropped = Object.keys(BYTES).filter((line) => !left.includes(Number(line)));
  expect(savedBy(file).map((place) => fs.readFileSync(place))).toEqual(dropped.map((line) => BYTES[line]));
  expect(cdce(['doctor', file]).status).toBe(0);
});

test('an id of digits alone is no line', () => {
  const file = install({ id: '12345678-0000-4000-a000-000000000000', bytes: gallery().bytes });
  cdce(['fix', '--drop-media', '12345678', '7']);
  expect(linesLeft(file)).toEqual([1, 5, 8]);
});

test('the words stay, the file is in the folder of the session, and undo takes both back', () => {
  const s = session('one', (s) => [s.turn(), promptWith(media(BYTES[1]))(s)]);
  const file = install(s);
  const folder = path.join(path.dirname(file), s.id);
  expect(cdce(['fix', s.id, '--drop-media']).stdout).toContain(`saved in ${path.join(folder, 'media')}`);
  const [name, ...others] = filesUnder(folder);
  expect([name, others]).toEqual([expect.stringMatching(/^media\/\w+\.png$/), []]);
  expect(recordsOf(read(file))[2].message.content).toEqual([
    text(`[image removed: the user dropped it. It is saved as ${path.join(folder, name)}]`),
    text('say-003'),
  ]);
  expect(linesChanged(s.bytes, read(file))).toEqual([3]);
  expect(cdceJson(['fix', s.id, '--drop-media']).files[0].changes).toEqual([]);
  cdce(['undo', s.id]);
  expect([fs.readFileSync(file), filesUnder(folder)]).toEqual([s.bytes, []]);
});

test.each([
  [['7', '2'], 'line 2 holds no image or PDF, so nothing was changed. Those that are sent are on lines 1, 5, 7, 8'],
  [['999'], 'line 999 holds no image or PDF'],
  [['7', '--dry-run'], ''],
])('--drop-media %j writes nothing', (words, complaint) => {
  const s = gallery();
  const file = install(s);
  const { status, stderr } = cdce(['fix', s.id, '--drop-media', ...words]);
  expect([status, stderr]).toEqual([complaint ? 2 : 0, expect.stringContaining(complaint)]);
  expect([fs.readFileSync(file), filesUnder(path.dirname(file)).length]).toEqual([s.bytes, 1]);
});

test('plain fix saves what it has to take out, beside the copy where there is one', () => {
  const file = install(
    session('blind', failing('this model does not support image input', promptWith(media(BYTES[1])))),
  );
  cdce(['fix', file, '--out', home('copy.jsonl')]);
  expect(filesUnder(path.dirname(file))).toHaveLength(1);
  cdce(['fix', file]);
  for (const result of [home('copy.jsonl'), file]) {
    const [place] = savedBy(result);
    expect([path.dirname(place), fs.readFileSync(place)]).toEqual([path.join(result.slice(0, -6), 'media'), BYTES[1]]);
  }
});

test('the library takes lines too, and for bytes names no file', async () => {
  const { output } = await repair(gallery().bytes, { dropMedia: [1] });
  expect(sentContent(output)[0][0]).toEqual(text('[image removed: the user dropped it]'));
});
