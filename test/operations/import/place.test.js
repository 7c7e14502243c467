import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { convert } from '../../../src/index.ts';
import { chatOf, longChat } from '../../support/chat-builder.js';
import { home, read, recordsOf, sentContent, sentTags, write } from '../../support/harness.js';
import { EXPORT, FULL, fromDisk, tags } from '../../support/imports.js';
import { uuid } from '../../support/session-builder.js';

describe('importing again', () => {
  const [short, grown] = [2, 4].map((count) => chatOf('again', tags(count)));
  const goOn = (file) => {
    const line = {
      parentUuid: recordsOf(read(file)).at(-1).uuid,
      type: 'user',
      message: { role: 'user', content: 'say-099' },
      uuid: uuid(99),
      timestamp: '2026-04-01T00:00:00Z',
    };
    fs.appendFileSync(file, `${JSON.stringify(line)}\n`);
    return read(file);
  };

  test('an unchanged or older chat changes nothing, and one that grew is extended', async () => {
    const before = read((await fromDisk(short)).path);
    expect((await fromDisk(short)).outcome).toBe('unchanged');
    const { outcome, path: file } = await fromDisk(grown);
    expect([outcome, read(file).startsWith(before), sentTags(read(file))]).toEqual(['extended', true, tags(4)]);
    expect([(await fromDisk(short)).outcome, sentTags(read(file))]).toEqual(['unchanged', tags(4)]);
  });

  test('a session that went on is never written; new messages from the web make a second one, once', async () => {
    const { path: file } = await fromDisk(short);
    const continued = goOn(file);
    expect((await fromDisk(short, { keepTools: true })).outcome).toBe('unchanged');
    const fork = await fromDisk(grown);
    expect([fork.outcome, sentTags(read(fork.path)), read(file)]).toEqual(['forked', tags(4), continued]);
    expect(await fromDisk(grown)).toMatchObject({ outcome: 'unchanged', path: fork.path });
  });

  test('a long chat that grew sends its new end', async () => {
    await fromDisk(longChat('long', 100, 6000));
    const { outcome, path: file } = await fromDisk(longChat('long', 102, 6000));
    expect([outcome, sentTags(read(file)).at(-1)]).toEqual(['extended', 'say-101']);
  });

  test.each([100_000, undefined])('a shortened chat is whole again with a budget of %s', async (maxTokens) => {
    await fromDisk(longChat('long', 8, 1800), { maxTokens: 2000 });
    const { outcome, path: file } = await fromDisk(longChat('long', 8, 1800), { maxTokens });
    expect([outcome, sentContent(read(file)).length]).toEqual(['replaced', 8]);
  });

  test('a transcript that does not match its unchanged session is renewed, once', async () => {
    const again = () => fromDisk(longChat('long', 8, 1800), { maxTokens: 2000 });
    const { transcript } = await again();
    const right = read(transcript);
    write(transcript, `${right}A later message`);
    expect([(await again()).remarks, read(transcript)]).toEqual([[expect.stringContaining('renewed')], right]);
    expect(await again()).toMatchObject({ outcome: 'unchanged', remarks: [] });
  });

  test('an export with no files does not take away the images of an earlier import', async () => {
    const { path: file } = await convert(FULL);
    await convert(EXPORT, { chat: 'garden' });
    expect(JSON.stringify(sentContent(read(file)))).toContain('image/png');
  });

  test('--out never overwrites another file', async () => {
    await expect(fromDisk(short, { out: write(home('notes.txt'), 'mine') })).rejects.toThrow('left alone');
    expect(read(home('notes.txt'))).toBe('mine');
  });
});
