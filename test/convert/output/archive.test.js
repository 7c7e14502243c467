import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { convert } from '../../../src/index.ts';
import { chatOf } from '../../support/chat-builder.js';
import { filesUnder, folder, home, isPosix, read } from '../../support/harness.js';
import { EXPORT, FULL, inMemory } from '../../support/imports.js';
import { text, uuid } from '../../support/session-builder.js';

describe('--archive', () => {
  test('keeps the original, a transcript with its images, and artifacts in their final state', async () => {
    const { archive } = await convert(FULL, { archive: home('archive') });
    const at = (name) => read(path.join(archive, name));
    expect(JSON.parse(at('conversation.json'))).toEqual(JSON.parse(read(FULL)));
    expect(at('artifacts/Bed plan.md')).toMatch(/beans\n- leeks \$& say-006\n$/);
    expect([at('artifacts/tools/water.py'), at('attachments/beds.txt')]).toEqual(['LITRES = 7\n', 'north 2x4 say-001']);
    expect(at(/!\[image\]\((.*)\)/.exec(at('transcript.md'))[1])).toContain('PNG');
    const { archive: old } = await convert(EXPORT, { chat: 'seed', archive: home('archive') });
    expect(read(path.join(old, 'artifacts/Labels.html'))).toBe('<p>beans, leeks say-004</p>\n');
  });

  test('no name from a chat leads outside it, or overwrites another', async () => {
    const names = ['../../../a', '/a', '..\\..\\a', 'A', 'a/b', 'CON', '\u001b[2J', 'é'.repeat(300)];
    const calls = names.map((name) => ({
      type: 'tool_use',
      name: 'create_file',
      input: { path: name, file_text: name },
    }));
    const chat = {
      ...chatOf('names', [
        { content: [text('x')], attachments: names.map((name) => ({ file_name: name, extracted_content: name })) },
        calls,
      ]),
      uuid: '../../evil',
    };
    const { archive } = await inMemory(chat, { archive: home('deep/archive') });
    expect(filesUnder(home())).toHaveLength(2 + 2 * names.length);
    expect([path.dirname(archive), filesUnder(archive).length]).toEqual([home('deep/archive'), 2 + 2 * names.length]);
  });

  test.runIf(isPosix)('does not write through a symbolic link', async () => {
    fs.symlinkSync(folder('elsewhere'), path.join(folder('archive'), uuid('Plan the garden')));
    await expect(convert(FULL, { archive: home('archive') })).rejects.toThrow('symbolic link');
    expect(filesUnder(home('elsewhere'))).toEqual([]);
  });
});
