import { expect, test } from 'vitest';
import { storeAt } from '../../src/operations/recover.ts';
import { LoneFiles } from '../../src/store/lone-file.ts';
import { chatOf } from '../support/chat-builder.js';
import { cdceJson, configDir, filesUnder, home, read, write } from '../support/harness.js';

const add = (chunks, assertFree) => new LoneFiles(storeAt(configDir())).add(home('new/a.jsonl'), chunks, assertFree);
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

test('a lease keeps one lock for the next file, until it is released', async () => {
  const files = new LoneFiles(storeAt(configDir()), 60_000);
  const locks = [];
  for (const name of ['a', 'b']) await files.add(home(name), [], () => locks.push(...filesUnder(configDir())));
  expect([locks.length, new Set(locks).size]).toEqual([2, 1]);
  await files.release();
  expect(filesUnder(configDir())).toEqual([]);
});

test('in an export, new chats take turns with those that need a transaction', () => {
  const chats = (names, turns) => names.map((name) => chatOf(name, turns));
  const [short, longer] = [
    ['Beans?', 'Yes.'],
    ['Beans?', 'Yes.', 'Peas?', 'No.'],
  ];
  cdceJson(['convert', write(home('a.json'), chats(['same', 'grown'], short)), '--all']);
  const later = [...chats(['first', 'same', 'second'], short), ...chats(['grown', 'last'], longer)];
  const { sessions } = cdceJson(['convert', write(home('b.json'), later), '--all']);
  expect(sessions.map(({ outcome }) => outcome)).toEqual(['created', 'unchanged', 'created', 'extended', 'created']);
  expect(filesUnder(configDir()).filter((name) => name.includes('pending'))).toEqual([]);
});
