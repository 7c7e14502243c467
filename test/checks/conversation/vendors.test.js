import { expect, test } from 'vitest';
import { failing } from '../../support/cases/parts.js';
import { expectUntouched, repaired, typesOf } from '../../support/repairing.js';
import { text, thought } from '../../support/session-builder.js';

const model = 'deepseek-v4-pro';
function foreignTurn(s, signature = 'a-uuid') {
  const call = s.call({ id: `functions.Read:${s.lines.length}`, thought_signature: 'c2ln' });
  s.ask();
  s.reply([thought({ signature }), call], { model });
  s.answer(call);
  s.reply([thought({ signature }), text(s.tag())], { model });
}
const thinkingTurn = (s, fields) => [s.ask(), s.reply([thought(fields), text(s.tag())])];

test.each(['a-uuid', ''])("another vendor's thinking, ids and keys stay while it serves the session", (signature) =>
  expectUntouched((s) => [thinkingTurn(s), foreignTurn(s, signature)]),
);

test('they go once the session has gone on with Claude', async () => {
  const { faults, blocks } = await repaired((s) => [foreignTurn(s), s.turn()]);
  expect(faults.sort()).toEqual(['block-keys', 'signed-thinking', 'tool-calls']);
  expect(JSON.stringify(blocks)).not.toMatch(/thinking|functions\.|thought_signature/);
});

test('they go once Claude has refused them', async () => {
  const { blocks } = await repaired(
    failing('messages.1.content.0: Invalid `signature` in `thinking` block', foreignTurn),
  );
  expect(typesOf(blocks)).not.toContain('thinking');
});

test("thinking that is demanded back stays, also from a gateway that answers under Claude's name", async () => {
  const demanded = failing('The reasoning_content must be passed back to the API.', (s) =>
    thinkingTurn(s, { signature: '' }),
  );
  await expectUntouched(demanded);
  await expectUntouched((s) => [demanded(s), s.turn()]);
});

test('reasoning of another account goes, and nothing else', async () => {
  const { s, faults, blocks } = await repaired(
    failing('reasoning `encrypted_content` was not issued to this caller', thinkingTurn),
  );
  expect(faults).toEqual(['signed-thinking']);
  expect(blocks.map((block) => block.text)).toEqual(['Prompt say-001', s.expected[1], 'Prompt say-003']);
});

test('an error that a later reply has passed changes nothing', () =>
  expectUntouched((s) => [failing('Corrupted thought signature.', thinkingTurn)(s), s.turn()]));

test('a rate limit after the refusal does not hide it', async () => {
  const { faults } = await repaired((s) => [
    failing('Corrupted thought signature.', thinkingTurn)(s),
    s.ask(),
    s.apiError('API Error: 429 Slow down'),
  ]);
  expect(faults).toEqual(['signed-thinking']);
});

const calling = (s) => {
  const call = s.call({ caller: { type: 'direct' }, cache_control: { type: 'ephemeral' } });
  return [s.ask(), s.reply([call]), s.answer(call, { content: 'Denied.', is_error: true }), s.reply()];
};

test.each([
  'messages.1.content.0.tool_use.caller: Extra inputs are not permitted',
  'messages[1]: unknown field `caller`, expected one of `id`, `name`, `input`, `cache_control`',
  '#/messages/1/content/0: extraneous key [caller] is not permitted',
])('only the key that is named goes: %s', async (message) => {
  const { blocks, changed } = await repaired(failing(message, calling));
  expect(Object.keys(blocks[1])).toEqual(['type', 'id', 'name', 'input', 'cache_control']);
  expect(changed).toEqual([2]);
});

test('a refused is_error is said in words', async () => {
  const { blocks } = await repaired(
    failing('messages.2.content.0.tool_result.is_error: Extra inputs are not permitted', calling),
  );
  expect(blocks[2]).toEqual({
    type: 'tool_result',
    tool_use_id: blocks[1].id,
    content: [text('The tool failed:'), text('Denied.')],
  });
});

test.each([
  'tools.0.custom.cache_control: Extra inputs are not permitted',
  '`max_tokens` must be greater than `thinking.budget_tokens`',
  'messages.1.content.0.tool_use.input: Extra inputs are not permitted',
  'Rate limit: input tokens exceed 20000 per minute',
])('nothing is changed for: %s', (message) => expectUntouched(failing(message, (s) => [calling(s), thinkingTurn(s)])));
