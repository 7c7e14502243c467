import { expect, test } from 'vitest';
import { found, replyWith, search } from '../../support/cases/parts.js';
import { recordsOf } from '../../support/harness.js';
import { expectUntouched, repaired, typesOf } from '../../support/repairing.js';
import { text } from '../../support/session-builder.js';

const hit = { type: 'search_result', source: 'https://example.com/frost', title: 'Frost', content: [text('In May.')] };
const hitAsText = text('[Frost](https://example.com/frost)\nIn May.');
const resultAfter = async (fields) =>
  (await repaired((s) => s.toolTurn({}, fields))).blocks.find(({ type }) => type === 'tool_result');

test('search results alone are valid', () => expectUntouched((s) => s.toolTurn({}, { content: [hit, hit] })));

test('search results beside text become text, with their source', async () => {
  expect((await resultAfter({ content: [text('Found:'), hit] })).content).toEqual([text('Found:'), hitAsText]);
});

test('an error result of search results stays an error, and is not mixed', async () => {
  expect(await resultAfter({ content: [hit], is_error: true })).toMatchObject({ content: [hitAsText], is_error: true });
});

test.each([
  [{ status: 'failed', is_error: true }, { is_error: true }],
  [{ status: 'completed', is_error: false }, { status: 'completed' }],
  [{ status: 'failed', is_error: false }, { status: 'failed' }],
  [{ status: 'error' }, { is_error: true }],
  [{ status: 'success' }, {}],
])('%j becomes %j', async (given, left) => {
  const { type, tool_use_id, content, ...rest } = await resultAfter(given);
  expect(rest).toEqual(left);
});

test('a server call that is running may stay open, and end in a later reply', async () => {
  const running = replyWith(() => [{ ...search('srvtoolu_1'), status: 'running' }]);
  await expectUntouched((s) => [running(s), s.turn()]);
  await expectUntouched((s) => [running(s), replyWith(() => [found('srvtoolu_1')])(s)]);
});

test('a call that is running takes further results in later turns, until one ends it', async () => {
  const write = (s) => {
    const [call, wait] = [s.call(), s.call({ name: 'wait' })];
    [s.ask(), s.reply([call]), s.answer(call, { status: 'running' }), s.reply([wait]), s.answer(wait), s.answer(call)];
    return call;
  };
  await expectUntouched((s) => [write(s), s.reply()]);
  expect((await repaired((s) => [s.answer(write(s)), s.reply()])).faults).toEqual(['tool-pairs']);
});

test('a call before a fallback block is dropped, and one after it stays', async () => {
  const { s, blocks } = await repaired((s) => {
    const call = s.call();
    [s.ask(), s.reply([s.call(), { type: 'fallback', from: {}, to: {} }, call]), s.answer(call), s.reply()];
  });
  expect(typesOf(blocks)).toEqual(['text', 'fallback', 'tool_use', 'tool_result', 'text']);
  expect(blocks[2]).toEqual(s.lines[3].message.content[0]);
});

test('a result with no id gets that of its call', async () => {
  const { blocks } = await repaired((s) => s.toolTurn({ id: 'toolu_1' }, { tool_use_id: undefined }));
  expect(blocks.find(({ type }) => type === 'tool_result').tool_use_id).toBe('toolu_1');
});

test.each([true, false])(
  'a late result moves with its whole record, and only links change; at the end: %s',
  async (isLast) => {
    const { s, output } = await repaired((s) => {
      const call = s.call();
      const [, [{ uuid }]] = [s.ask(), s.reply([call]), s.turn(), s.turn()];
      s.answer(call, {}, { toolUseResult: { stdout: 'Beds' }, sourceToolAssistantUUID: uuid, promptId: 'p1' });
      if (!isLast) s.turn();
    });
    const inOrder = [0, 1, 6, 2, 3, 4, 5, 7, 8].flatMap((at) => s.lines[at] ?? []);
    expect(recordsOf(output)).toEqual(
      inOrder.map((line, at) => ({ ...line, parentUuid: inOrder[at - 1]?.uuid ?? null })),
    );
  },
);
