import { expect, test } from 'vitest';
import { storeAt } from '../../src/operations/recover.ts';
import { addLoneFile } from '../../src/store/lone-file.ts';
import { configDir, filesUnder, home, read } from '../support/harness.js';

const add = (chunks, assertFree) => addLoneFile(storeAt(configDir()), home('new/a.jsonl'), chunks, assertFree);
const refuse = () => {
  throw new Error('no');
};

test('the place is checked under the lock, which is gone afterwards', async () => {
  let during;
  await add([Buffer.from('a'), Buffer.from('b')], () => {
    during = filesUnder(configDir());
  });
  expect([during.length, read(home('new/a.jsonl')), filesUnder(home())]).toEqual([1, 'ab', ['new/a.jsonl']]);
});

test.each([
  ['its place is taken', [Buffer.from('a')], refuse],
  ['its bytes fail', { [Symbol.iterator]: refuse }, () => {}],
])('nothing is left where %s', async (_, chunks, assertFree) => {
  await expect(add(chunks, assertFree)).rejects.toThrow('no');
  expect(filesUnder(home())).toEqual([]);
});
