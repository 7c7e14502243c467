import { expect, test } from 'vitest';
import { readError } from '../../../src/session/api-error/api-error.ts';
import { complaintOf } from '../../../src/session/api-error/media.ts';
import { copiedRecords, faithfulCopy, faultsOf } from '../../support/anonymizing.js';
import { LIMITS, SUBJECTS, WRAPPINGS } from '../../support/api-errors.js';
import { recordsOf, session } from '../../support/harness.js';
import { text } from '../../support/session-builder.js';

async function copied(...errors) {
  const [, ...records] = await copiedRecords(
    session('errors', (s) => [s.ask(), ...errors.map((error) => s.apiError(error))]),
  );
  return records.map(({ message }) => message.content[0].text);
}

test.each(Object.entries(SUBJECTS))(
  'errors about %s are still read so, in any language and wrapping',
  async (subject, messages) => {
    const errors = messages.flatMap((message) => WRAPPINGS.map((wrap) => wrap(message)));
    const copies = await copied(...errors);
    const meaning = (error) => [readError(error).subject, subject === 'media' && complaintOf(readError(error))];
    expect(copies.map(meaning)).toEqual(errors.map(meaning));
    expect(copies.join()).not.toMatch(/acme|4f2a9c1e|[^\0-\xff]/i);
  },
);

test.each(LIMITS)('the limits of "%s" stay', async (message, limits) => {
  expect(readError((await copied(`API Error: 400 ${message}`))[0]).limits).toMatchObject(limits);
});

test.each([
  'API Error: 400 {"type":"error","error":{"type":"invalid_request_error","message":"messages.413.content.0: Invalid `signature` in `thinking` block"}}',
  'API Error: 400 messages[2].content[1].image.source.base64: image exceeds 5 MB maximum: 6000000 bytes > 5242880 bytes',
  'API Error: 400 due to tool use concurrency issues. Run /rewind to recover the conversation.',
  'API Error: an image in the conversation could not be processed and was removed.',
])('"%s" stays word for word', async (error) => expect(await copied(error)).toEqual([error]));

test('accounts, keys, addresses and echoed input go', async () => {
  const [copy] = await copied(
    "API Error: 400 prompt is too long: 210000 tokens > 200000 maximum for team Orchard Ltd (account 55512345, max@orchard.example, key sk-live-0rchard99) at https://all.images/the/user, ip 10.20.30.40 [{'msg': 'bad', 'input': 'you have to go back'}]",
  );
  expect(copy).toContain('API Error: 400 prompt is too long: 210000 tokens > 200000 maximum');
  expect(copy).not.toMatch(/rchard|555|max@|sk-live|https|images|10\.20|go back/);
});

test.each(['messages.1.content.0.text.payroll: Extra inputs are not permitted', '请求包含未知字段 payroll'])(
  'the key that "%s" names is replaced as it is on its block',
  async (message) => {
    const s = session('named', (s) => {
      s.ask();
      s.reply([{ ...text('Done.'), payroll: 1 }]);
      s.ask();
      s.apiError(`API Error: 400 ${message}`);
    });
    const copy = await faithfulCopy(s.bytes);
    expect((await faultsOf(copy)).findings[0]).toMatchObject({ check: 'block-keys', severity: 'error' });
    expect(JSON.stringify(recordsOf(copy))).not.toContain('payroll');
  },
);

test.each([
  ['403 account 8675309 of Orchard limit 8675309', 0],
  ['400 user id 8675309 bytes', 0],
  ['402 Your balance is 12.07, maximum 8675309', 0],
  ['400 image exceeds 5 MB maximum: user id 8675309 bytes', 0],
  ['400 for 8675309: prompt is too long: 9000000 tokens > 8675309 maximum', 1],
])('a number stays in "%s" only where it is the limit', async (message, times) => {
  expect((await copied(`API Error: ${message}`))[0].split('8675309')).toHaveLength(times + 1);
});
