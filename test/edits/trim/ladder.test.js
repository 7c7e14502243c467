import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { install, read, recordsOf, sentTags, session, write } from '../../support/harness.js';
import { listing, work } from '../../support/long-session.js';
import { media, pdf, png, text, thought } from '../../support/session-builder.js';
import { holds, shelved, stubPaths, trimmed } from '../../support/trimming.js';

const calls = (blocks) => blocks.filter(({ type }) => type === 'tool_use').length;
const step = (s, callFields, resultFields) => {
  const call = s.call(callFields);
  s.reply([call]);
  s.answer(call, resultFields);
};

test.each(['90%', '50%', '25%', '15%', '10%'])(
  'at %s all the dialogue is sent in order, the last turn whole, and the rest is a stub away',
  async (budget) => {
    const s = session('work', (s) => work(s, 40));
    const file = install(s);
    const { sent } = await trimmed(file, budget);
    expect(sent.match(/say-\d+/g)).toEqual(s.expected);
    expect([holds(sent, listing('bed-39')), holds(sent, listing('plan-39'))]).toEqual([true, true]);
    const saved = shelved(sent);
    const files = Array.from({ length: 40 }, (_, turn) => [`bed-${turn}`, `plan-${turn}`]).flat();
    expect(files.filter((name) => !holds(sent, listing(name)) && !saved.includes(listing(name)))).toEqual([]);
    expect(sent).not.toContain('"thinking"');
    expect(read(file).startsWith(String(s.bytes))).toBe(true);
  },
);

describe('the ladder is climbed only as far as the budget needs', () => {
  test('thinking alone may be enough', async () => {
    const s = session('thoughtful', (s) => {
      s.ask();
      s.reply([thought({ thinking: 'word '.repeat(30_000) }), text(s.tag())]);
      work(s, 5);
    });
    expect(stubPaths((await trimmed(install(s), '70%')).sent)).toEqual([]);
  });

  test('a file that was read again goes before older and larger output', async () => {
    const s = session('twice', (s) => {
      s.ask();
      step(s, { input: { file_path: 'old.txt' } }, { content: listing('old').repeat(5) });
      for (const name of ['first', 'again']) step(s, {}, { content: listing(name).repeat(4) });
      [s.reply(), s.turn(), s.turn()];
    });
    const { sent } = await trimmed(install(s), '98%');
    expect(stubPaths(sent).map(read)).toEqual([listing('first').repeat(4)]);
    expect(sent).toContain('a later call supersedes it');
  });

  test('a notice that a file is unchanged supersedes nothing', async () => {
    const s = session('unchanged', (s) => {
      s.ask();
      for (const content of [listing('first').repeat(4), 'File unchanged since last read.']) step(s, {}, { content });
      [s.reply(), s.turn(), s.turn()];
    });
    expect((await trimmed(install(s), '50%')).sent).not.toContain('supersedes');
  });

  test('the oldest output goes first, and calls fold only once all of it has', async () => {
    const loose = await trimmed(install(session('loose', (s) => work(s, 40))), '80%');
    expect([holds(loose.sent, listing('bed-0')), holds(loose.sent, listing('bed-30'))]).toEqual([false, true]);
    expect(calls(loose.blocks)).toBe(80);
    const tight = await trimmed(install(session('tight', (s) => work(s, 40))), '15%');
    expect(tight.sent).toMatch(/2 tool calls.*?Read bed-\d+\.txt \(ok\)\\nWrite plan-\d+\.txt \(ok\)/);
    expect(calls(tight.blocks)).toBeLessThan(80);
  });

  test('the lines about calls give way to the dialogue, and only then comes a digest', async () => {
    const wordy = (seed) =>
      session(seed, (s) => {
        for (let turn = 0; turn < 40; turn++) [work(s, 1, turn), s.ask(`${s.tag()} ${'word '.repeat(200)}`), s.reply()];
      });
    const kept = await trimmed(install(wordy('kept')), 10_500);
    expect([kept.sent.match(/say-\d+/g), stubPaths(kept.sent)]).toEqual([wordy('kept').expected, []]);
    const digested = await trimmed(install(wordy('digested')), 6000);
    expect(digested.changes[0].action).toContain('digest');
    expect(digested.sent).toMatch(/Opening request.*say-001.*say-196.*say-200/);
  });
});

describe('a stub', () => {
  const stubbed = (writeLines, stamp) =>
    session('stubs', (s) => [s.ask(), writeLines(s), s.reply(), s.turn(), s.turn()], stamp);

  test('says what it was and how it ended', async () => {
    const content = `Running the tests\n${listing('test').repeat(5)}\n3 failed, 12 passed`;
    const s = stubbed((s) => step(s, { name: 'Bash', input: { command: 'npm test' } }, { content, is_error: true }));
    const { blocks, sent } = await trimmed(install(s), 2000);
    expect(blocks.find(({ type }) => type === 'tool_result')).toMatchObject({
      is_error: true,
      content: expect.stringMatching(/Bash failed; its output, 748 lines: "Running the tests.*3 failed, 12 passed"/),
    });
    expect(shelved(sent)).toBe(content);
  });

  test('leads to the bytes of an image or a PDF, in a prompt or in a result', async () => {
    const s = stubbed((s) => {
      step(s, {}, { content: [media(png(1500, 1500))] });
      s.reply();
      s.ask([text(s.tag()), media(png(1600, 1600)), media(pdf(), 'application/pdf')]);
    });
    const paths = stubPaths((await trimmed(install(s), 2000)).sent);
    const inResult = path.join(path.dirname(paths[0]), /In this folder: (.*)\]/.exec(read(paths[0]))[1]);
    expect([inResult, ...paths.slice(1)].map((each) => fs.readFileSync(each))).toEqual([
      png(1500, 1500),
      png(1600, 1600),
      pdf(),
    ]);
  });

  test('for output that the client stored holds all of it, outside the folder that the client sweeps', async () => {
    const content = `<persisted-output>\nSaved to: /home/x/tool-results/big.txt\n${listing('start')}\n</persisted-output>`;
    const file = install(stubbed((s) => step(s, {}, { content })));
    write(file.replace('.jsonl', '/tool-results/big.txt'), listing('whole'));
    const { sent } = await trimmed(file, 1000);
    fs.rmSync(file.replace('.jsonl', '/tool-results'), { recursive: true });
    expect(shelved(sent)).toContain(listing('whole'));
  });

  test("for a file attached with @, or a command's output, leads to it", async () => {
    const s = stubbed((s) => {
      const content = { type: 'text', file: { filePath: 'a.txt', content: listing('attached') } };
      s.link({ type: 'attachment', attachment: { type: 'file', filename: 'a.txt', content } });
      s.link({ type: 'system', subtype: 'local_command', content: listing('printed') });
    });
    const file = install(s);
    await trimmed(file, 1000);
    expect(stubPaths(read(file)).map(read)).toEqual([listing('attached'), listing('printed')]);
  });
});

test.each(['50%', 3000, 1500])('parallel calls stay with their results at %s', async (budget) => {
  const s = session('parallel', (s) => {
    for (let turn = 0; turn < 10; turn++) s.parallelTurn(() => ({ content: listing(turn) }));
  });
  const file = install(s);
  const { blocks } = await trimmed(file, budget);
  expect(blocks.flatMap(({ tool_use_id }) => tool_use_id ?? [])).toEqual(blocks.flatMap(({ id }) => id ?? []));
  expect(sentTags(read(file))).toEqual(s.expected);
});

test("a server's call and result go together, and a prompt queued during a run stays in its place", async () => {
  const s = session('server', (s) => {
    s.ask();
    const result = {
      type: 'web_search_result',
      url: 'https://example.com',
      encrypted_content: listing('page').repeat(3),
    };
    s.reply([
      { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'beans' } },
      { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content: [result] },
      text(s.tag()),
    ]);
    s.ask();
    step(s, {}, { content: listing('a') });
    s.link({ type: 'attachment', attachment: { type: 'queued_command', prompt: `Also ${s.tag()}` } });
    [s.reply(), s.turn(), s.turn()];
  });
  const file = install(s);
  const { sent } = await trimmed(file, 1200);
  expect(sent).toMatch(/1 tool call.*web_search beans/);
  expect(sent).not.toContain('srvtoolu_1');
  expect(
    read(file)
      .slice(s.bytes.length)
      .match(/say-\d+/g),
  ).toEqual(s.expected);
});

test("another vendor's replies keep a thinking block beside their calls", async () => {
  const s = session('vendor', (s) => work(s, 20));
  for (const { message } of s.lines.filter(({ type }) => type === 'assistant')) message.model = 'kimi-k2';
  const { blocks } = await trimmed(install(s), '50%');
  expect(blocks.filter(({ type }) => type === 'thinking')).toHaveLength(20);
});

test('copies are marked, and add nothing to what cost tools count', async () => {
  const s = session('costs', (s) => work(s, 10));
  for (const line of s.lines.filter(({ type }) => type === 'assistant'))
    Object.assign(line, { costUSD: 0.5, requestId: `req_${line.uuid}` });
  const file = install(s);
  await trimmed(file, '50%');
  const bill = (records) =>
    records.reduce((sum, { message, costUSD = 0 }) => sum + costUSD + (message?.usage?.input_tokens ?? 0), 0);
  const records = recordsOf(read(file));
  expect(bill(records)).toBe(bill(s.lines));
  expect(records.slice(s.lines.length + 2).map(({ cdceTrim }) => cdceTrim.of)).toEqual(
    s.lines.filter(({ message }) => message.content[0].type !== 'thinking').map(({ uuid }) => uuid),
  );
});

test.each(['25%', 2500])('at %s, what the user said amid the tool traffic is sent, in order', async (budget) => {
  const s = session('amid', (s) => {
    s.ask([text(`<ide_selection>${listing('selected').repeat(9)}</ide_selection>`), text(s.tag())]);
    step(s, {}, { content: listing('first') });
    s.link({ type: 'attachment', attachment: { type: 'queued_command', prompt: 'Queued words' } });
    step(s, { name: 'AskUserQuestion' }, { content: `"Which bed?"="North ${s.tag()}"` });
    step(s, {}, { content: `The user declined, and the user said: ${s.tag()}`, is_error: true });
    s.reply();
    step(s, {}, { content: `${listing('more')}<system-reminder>The user sent this: ${s.tag()}</system-reminder>` });
    step(s, {}, { content: listing('beside') });
    s.lines.at(-1).message.content.push(text(s.tag()));
    s.reply();
    s.ask(`<local-command-stdout>Done</local-command-stdout> ${s.tag()}`);
    s.reply();
    work(s, 30);
  });
  const { sent, blocks } = await trimmed(install(s), budget);
  expect(sent.match(/say-\d+/g)).toEqual(s.expected);
  if (budget !== 2500) return;
  // As an attachment, the client would move it ahead of the first prompt.
  expect(blocks).toContainEqual(text('Queued words'));
  expect(holds(sent, listing('selected'))).toBe(false);
});
