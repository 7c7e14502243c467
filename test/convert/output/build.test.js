import { describe, expect, test } from 'vitest';
import { diagnose } from '../../../src/index.ts';
import { chatOf, longChat } from '../../support/chat-builder.js';
import { read, sentContent, sentTags } from '../../support/harness.js';
import { fromDisk, inMemory } from '../../support/imports.js';
import { listing } from '../../support/long-session.js';
import { tagsIn, text } from '../../support/session-builder.js';
import { holds, shelved, stubPaths } from '../../support/trimming.js';

const toolChat = chatOf(
  'tools',
  Array.from({ length: 30 }, (_, turn) => [
    `say-${turn}0`,
    [
      text(`say-${turn}1`),
      {
        type: 'tool_use',
        name: 'artifacts',
        input: { command: 'create', id: `a${turn}`, content: listing(`plan-${turn}`) },
      },
      { type: 'tool_result', name: 'artifacts', content: [text(listing(`bed-${turn}`))] },
      text(`say-${turn}2`),
    ],
  ]).flat(),
);

describe('a chat past the budget', () => {
  test.each([
    ['50%', false],
    ['12%', false],
    ['50%', true],
    ['12%', true],
  ])('of tool traffic keeps all that was said at %s (tools as blocks: %s)', async (maxTokens, keepTools) => {
    const { path: file } = await fromDisk(toolChat, { maxTokens, keepTools });
    const sent = JSON.stringify(sentContent(read(file)));
    expect(sent.match(/say-\d+/g)).toEqual(tagsIn(toolChat));
    expect([holds(sent, listing('plan-0')), holds(sent, listing('plan-29'))]).toEqual([false, true]);
    for (const name of ['plan-0', 'bed-0']) expect(shelved(sent)).toContain(listing(name));
    expect((await diagnose(file, { strict: true })).findings).toEqual([]);
    expect((await fromDisk(toolChat, { maxTokens, keepTools })).outcome).toBe('unchanged');
  });

  test('imported again, it keeps a transcript of several MB as it is', async () => {
    const chat = longChat('again', 200, 15_000);
    const { transcript } = await fromDisk(chat);
    expect(await fromDisk(chat)).toMatchObject({ outcome: 'unchanged', remarks: [] });
    expect(tagsIn(read(transcript))).toHaveLength(200);
  });

  test('given as bytes has stubs that lead to the transcript that comes with it', async () => {
    const { output, transcript, transcriptText } = await inMemory(toolChat, { maxTokens: '25%' });
    expect(new Set(stubPaths(Buffer.from(output).toString()))).toEqual(new Set([transcript]));
    expect(transcriptText).toContain(listing('plan-0'));
  });

  test.each([
    ['prose', undefined, 3],
    ['CJK', '庭に豆を植える。', 0.8],
    ['code', 'if(a[i]!==0x1F){b+=9;}\n', 2],
  ])('%s resumes from a digest and its latest turns, with all history kept', async (_, filler, charactersPerToken) => {
    const { path: file, transcript, tokens } = await fromDisk(longChat('long', 200, 6000, filler));
    const sent = JSON.stringify(sentContent(read(file)));
    expect(tokens.sent).toBeLessThan(150_000);
    expect(sent.length / charactersPerToken).toBeLessThan(150_000);
    expect(sentContent(read(file))[0][0].text).toContain(transcript);
    expect(sent).toMatch(/say-0 [\s\S]*say-197 [\s\S]*say-198 [\s\S]*say-199 /);
    expect([tagsIn(read(file)).length, tagsIn(read(transcript)).length]).toEqual([200, 200]);
    expect((await diagnose(file, { strict: true })).findings).toEqual([]);
  });

  test.each([0, 1])('message %i, alone over the budget, is sent with its middle cut out', async (at) => {
    const turns = ['say-001', 'say-002'].with(at, `say-00${at + 1} ${'beans '.repeat(200_000)} say-009`);
    const { output, tokens } = await inMemory(chatOf('giant', turns));
    expect(sentTags(output).sort()).toEqual(['say-001', 'say-002', 'say-009']);
    expect(tokens.sent).toBeLessThan(150_000);
  });

  test('a reply of thousands of small blocks is sent with its middle cut out', async () => {
    const blocks = Array.from({ length: 3000 }, (_, at) => text(`step ${at} ${'dig '.repeat(50)}`));
    const { output, tokens } = await inMemory(chatOf('steps', ['Dig.', blocks]));
    expect(JSON.stringify(sentContent(output).at(-1))).toMatch(/step 0 .*left out.*step 2999 /);
    expect(tokens.sent).toBeLessThan(150_000);
  });
});
