import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diagnose, repair, trim } from '../../../src/index.ts';
import { copiedRecords, copyOf, faithfulCopy, faultsOf, readable } from '../../support/anonymizing.js';
import { crashed, DAMAGE, damaged } from '../../support/damage.js';
import { fixturesIn, install, read, recordsOf, session } from '../../support/harness.js';
import { overlongSession } from '../../support/long-session.js';
import { LEAK, markedBytes } from '../../support/marked.js';
import { runs } from '../../support/runs.js';
import { text, thought, uuid } from '../../support/session-builder.js';

const UUIDS = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;
const lineCount = (bytes) => bytes.toString('latin1').split('\n').length;
const said = (...prompts) => session('said', (s) => prompts.map((prompt) => [s.ask(prompt), s.reply()]));
const promptsOf = async (s) =>
  (await copiedRecords(s)).filter(({ type }) => type === 'user').map(({ message }) => message.content);

test.each(['damaged', 'healthy', 'clean'].flatMap(fixturesIn))(
  'the copy of $name has its reviewed findings, is repaired as it is, and holds none of its words or ids',
  async ({ bytes, findings, repaired }) => {
    const copy = await faithfulCopy(bytes);
    expect((await faultsOf(copy)).findings).toMatchObject(findings);
    expect(await faultsOf(copy, { strict: true })).toEqual(await faultsOf(bytes, { strict: true }));
    expect(await faultsOf((await repair(copy)).output)).toEqual(await faultsOf(repaired));
    expect(lineCount(copy)).toBe(lineCount(bytes));
    expect(readable(copy)).not.toMatch(/say-|garden|beds|Let me|U2lnbmVk|2026-03/);
    expect(
      readable(bytes)
        .match(UUIDS)
        .filter((id) => readable(copy).includes(id.slice(0, 13))),
    ).toEqual([]);
  },
);

describe('with markers in every string, key and broken line', () => {
  const kinds = fc.constantFrom(...Object.keys(DAMAGE));

  test('any one damage gives the same findings in the copy', async () => {
    const property = fc.asyncProperty(fc.nat(), kinds, async (seed, kind) => {
      expect(readable(await faithfulCopy(damaged(markedBytes(seed), [kind], seed)))).not.toMatch(LEAK);
    });
    await fc.assert(property, { ...runs(300), endOnFailure: true });
  });

  test('so does a crash at any byte', async () => {
    const property = fc.asyncProperty(fc.nat(), async (seed) => {
      expect(readable(await faithfulCopy(crashed(markedBytes(seed), seed).cut))).not.toMatch(LEAK);
    });
    await fc.assert(property, { ...runs(100), endOnFailure: true });
  });

  test('no marker outlives any mix of damage and changed bytes', async () => {
    const blows = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...'"\\{}[]:,\n\t\0\xff x')), { maxLength: 12 });
    const property = fc.asyncProperty(
      fc.nat(),
      fc.array(kinds, { maxLength: 5 }),
      blows,
      async (seed, mix, changes) => {
        const bytes = damaged(markedBytes(seed), mix, seed);
        for (const [at, byte] of changes) bytes.write(byte, at % bytes.length, 'latin1');
        expect(readable(await copyOf(bytes))).not.toMatch(LEAK);
      },
    );
    await fc.assert(property, { ...runs(200), endOnFailure: true });
  });
});

test("the format's words stay only in the format's places", async () => {
  const own = {
    model: 'claude-opus-4-6',
    version: '3.1.4',
    timestamp: '1985-04-12T10:00:00Z',
    input_tokens: 5551234567,
  };
  const s = session('places', (s) => {
    s.toolTurn({ name: 'mcp__payroll__fetch', input: { ...own, command: 'assistant', isApiErrorMessage: true } });
    s.ask('the image is too large', { unheard: own, toolUseResult: { answers: { command: 'Bash' } } });
  });
  const records = await copiedRecords(s);
  const { name, input } = records[2].message.content[0];
  expect(name).toMatch(/^mcp__[b-z]{7}__[b-z]{5}$/);
  expect(JSON.stringify([input, records.at(-1)])).not.toMatch(
    /opus|3\.1\.4|198\d-|input_tokens|5551234567|assistant|Bash|unheard|image/,
  );
  expect(Object.keys(records.at(-1).toolUseResult.answers)).not.toContain('command');
  expect(records[2].message).toMatchObject({ model: 'claude-sonnet-4-6', usage: { input_tokens: 800 } });
});

test.each([
  ['glm-4.6', /^glm-4\.6$/],
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', /^us\.anthropic\.claude-sonnet-4-5-20250929-v1:0$/],
  ['acme-legal-7b', /^[b-z]{13}$/],
  ['acme/claude-opus-4-7-legal[1m]', /^[b-z]{5}claude[b-z]opus-4-7[b-z]{6}\[1m\]$/],
  ['arn:aws:bedrock:us-east-1:123456789012:profile/acme', /^arn:[b-z\d]+$/],
])('of the model %s, only what is public stays', async (model, kept) => {
  const [, reply] = await copiedRecords(session('model', (s) => [s.ask(), s.reply(undefined, { model })]));
  expect(reply.message.model).toMatch(kept);
});

test('equal texts stay equal, and unequal ones unequal, however short', async () => {
  const prompts = [...'abcdefghijklmnopqrstuvwxyz0123456789', `${'long '.repeat(900)}a`, `${'long '.repeat(900)}b`];
  const copied = await promptsOf(said(...prompts, ...prompts));
  expect(copied.slice(prompts.length)).toEqual(copied.slice(0, prompts.length));
  expect(new Set(copied).size).toBe(prompts.length);
});

test('filler shows nothing of words, punctuation or a shared start, and is never the same twice', async () => {
  const s = said('to be, or not to be: yes!', 'to be, or not to be: no!?', 'Unquestionably remarkable');
  const [first, second] = [await promptsOf(s), await promptsOf(s)];
  expect(new Set(first.map((filler) => filler.replace(/[a-z]/g, '.'))).size).toBe(1);
  expect(new Set([...first, ...second].map((filler) => filler.slice(0, 7))).size).toBe(6);
});

test.each([
  ['a list of letters', (s, letters) => s.meta('own', { letters })],
  ['a list of codes', (s, letters) => s.meta('own', { codes: letters.map((letter) => letter.charCodeAt(0)) })],
  ['a string that was spread into an object', (s, letters) => s.meta('own', { spread: { ...letters } })],
  ['a letter a line', (s, letters) => s.lines.push(`${letters.join('\n')}\n`)],
  ['prose in UTF-16', (s, letters) => s.lines.push(Buffer.from(`${letters.join('')}\n`, 'utf16le'))],
])('%s is not replaced letter for letter', async (_, write) => {
  const s = session('cipher', (s) => [s.turn(), write(s, [...'e'.repeat(40)])]);
  const rest = String(await copyOf(s.bytes))
    .split('\n')
    .slice(2)
    .join('\n');
  expect(new Set(rest.match(/(?<=[\0\n]|[:,[]"?)\w+(?=[\0\n]|"?[,\]}])/g)).size).toBeGreaterThan(4);
});

test('a text of one letter, repeated, does not come back as padding', async () => {
  const copied = await promptsOf(said(...[...'bcdfghjklmnpqrstvwxz'].map((letter) => letter.repeat(500))));
  expect(copied.join()).not.toMatch(/(.)\1{11}/);
});

test('an id becomes the same one in a field, in a text, in a path and where it is cut off', async () => {
  const s = session('ids', (s) => {
    const [prompt, , asked] = s.toolTurn();
    s.ask(`See /tmp/${s.id}/out and ${prompt.uuid}, from ${asked.message.content[0].id}.`);
    s.spoil(s.reply()[0], (json) => `${json.slice(0, json.indexOf('"uuid":') + 21)}\n`);
    s.ask();
  });
  const lines = String(await faithfulCopy(s.bytes)).split('\n');
  const [prompt, asked, mention, next] = [0, 2, 5, 7].map((at) => JSON.parse(lines[at]));
  for (const id of [prompt.sessionId, prompt.uuid, asked.message.content[0].id])
    expect(mention.message.content).toContain(id);
  expect(lines[6].slice(-13)).toBe(next.parentUuid.slice(0, 13));
});

test.each(['srvtoolu_a-b', 'srvtoolu_a.b', 'call_ab'])('the server tool id %s is still refused', async (id) => {
  const blocks = [
    { type: 'server_tool_use', id, name: 'web_search', input: {} },
    { type: 'web_search_tool_result', tool_use_id: id, content: [] },
  ];
  const copy = await faithfulCopy(session('server', (s) => [s.ask(), s.reply(blocks), s.turn()]).bytes);
  expect((await faultsOf(copy)).findings).toMatchObject([{ check: 'server-tools' }]);
});

test('times move back together, and lose their zone', async () => {
  const stamps = ['2026-03-01T10:00:00.250+05:30', '2026-03-01T04:30:04.900Z', 'last spring'];
  const s = session('times', (s) => stamps.map((timestamp) => Object.assign(s.ask(), { timestamp })));
  const copied = (await copiedRecords(s)).map(({ timestamp }) => timestamp);
  const [first, second, third] = copied.map(Date.parse);
  expect([second - first, third, copied[0].slice(-6)]).toEqual([4650, Number.NaN, '+00:00']);
  expect(first).toBeLessThan(Date.parse('2026-02-01'));
});

test.each([
  ['prose', 'The north bed needs compost before the beans go in. '],
  ['code', 'if (x[0] != 12) {\n\treturn "a" + B;\n}\n'],
  ['Japanese', '庭の南側にトマトを植えます。'],
  ['Russian', 'Посадите помидоры у забора. '],
  ['base64', 'q7Zk+09aXw/Lm3Rt'],
])('a session of %s keeps its size in bytes and tokens, and its finding on size', async (_, phrase) => {
  const s = session('size', (s) => {
    for (let turn = 0; turn < 60; turn++) [s.ask(phrase.repeat(400 + turn)), s.reply([thought(), text('Yes.')])];
    s.ask();
    s.apiError('Prompt is too long');
  });
  const copy = await faithfulCopy(s.bytes);
  const tokens = async (bytes) =>
    Number(/about ([\d,]+)/.exec((await diagnose(bytes)).findings[0].message)[1].replaceAll(',', ''));
  expect(copy.length).toBe(s.bytes.length);
  expect((await tokens(copy)) / (await tokens(s.bytes))).toBeCloseTo(1, 1);
});

test('compacted history in a file over 5 MiB is replaced too, with a tear in it', async () => {
  const s = session('large', (s) => {
    s.spoil(s.turn()[1], (json) => `${json.slice(0, 170)}\n`);
    s.ask('private '.repeat(700_000));
    s.reply();
    s.compact();
    s.turn();
  });
  const copy = await faithfulCopy(s.bytes);
  expect([copy.length, copy.includes('private')]).toEqual([s.bytes.length, false]);
});

test('pretty-printed records, with CRLF and a byte-order mark, keep their lines', async () => {
  const s = session('pretty', (s) => [s.toolTurn(), s.turn()]);
  const pretty = s.lines.map((line) => JSON.stringify(line, null, 2)).join('\n');
  const bytes = Buffer.from(`\ufeff${pretty.replaceAll('\n', '\r\n')}\r\n`);
  const copy = await faithfulCopy(bytes);
  const layout = (file) => String(file).replace(/"[^"]*"/g, (string) => string.length);
  expect(layout(copy)).toBe(layout(bytes));
  expect(String(copy)).not.toMatch(/say-|garden/);
});

test('the marks of a trim still name the lines that it copied', async () => {
  const file = install(overlongSession());
  await trim(file, { maxTokens: '25%' });
  const records = recordsOf(await faithfulCopy(Buffer.from(read(file))));
  const ids = new Set(records.map((record) => record.uuid));
  const copies = records.filter(({ cdceTrim }) => cdceTrim?.of);
  expect([copies.length > 0, copies.filter(({ cdceTrim }) => !ids.has(cdceTrim.of))]).toEqual([true, []]);
  expect(JSON.stringify(records)).not.toContain('transcript');
});

test("the client's own tags and commands stay, and what they hold goes", async () => {
  const [command, own, quoted] = await promptsOf(
    said(
      '<command-name>/compact</command-name>\n<command-args>keep it</command-args>',
      '<command-name>/deploy</command-name>',
      `Why <thinking> in ${uuid(1)}?`,
    ),
  );
  expect(command).toMatch(/^<command-name>\/compact<\/command-name>\n<command-args>\w{3} \w{3}<\/command-args>$/);
  expect(own).not.toContain('deploy');
  expect(quoted).not.toContain('thinking');
});

test.each([
  'ar":1,"input":{"durationMs":8675314,"version":"8.67.53","usage":{"input_tokens":8675315}}}]}}',
  'said so","version":"8.67.53","input_tokens":8675309}}]}}',
])('a line without its start keeps no count or version that may be a tool’s (%#)', async (torn) => {
  const copy = await faithfulCopy(session('headless', (s) => [s.turn(), s.lines.push(`${torn}\n`)]).bytes);
  expect(String(copy)).toContain('"version":"');
  expect(String(copy)).not.toMatch(/86753\d\d|8\.67\.53/);
});

test.each([0, 1, 5])('a torn title is masked as its whole twin beside it, after %i blank lines', async (blanks) => {
  const title = JSON.stringify({ type: 'custom-title', customTitle: 'Watering schedule for the greenhouse' });
  const torn = title.slice(0, -6);
  const bytes = Buffer.from(`${'\n'.repeat(blanks)}${said('Hello').bytes}${torn}\n${title}\n`);
  const [cut, whole] = (await copyOf(bytes)).toString().trimEnd().split('\n').slice(-2);
  expect(whole).not.toContain('Watering');
  expect(cut).toBe(whole.slice(0, -6));
});
