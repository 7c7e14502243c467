import { imageMeta } from 'image-meta';
import { describe, expect, test } from 'vitest';
import { diagnose, repair, stripThinking } from '../../src/index.ts';
import { loadSession } from '../../src/session/file/load.ts';
import { bufferSource } from '../../src/session/file/source.ts';
import { withoutFlattened } from '../../src/session/text/flattened.ts';
import { brokenSession, recordsOf, sentContent, sentTags, session } from '../support/harness.js';
import { linesChanged, media, png, text, thought } from '../support/session-builder.js';

const checksOf = async (bytes, options) =>
  (await diagnose(bytes, options)).findings.map(({ check, severity }) => `${severity} ${check}`);
const sentImages = (bytes) =>
  sentContent(bytes)
    .flat()
    .filter(({ type }) => type === 'image')
    .map(({ source }) => source);
const padding = (s, megabytes) =>
  s.link({ type: 'system', subtype: 'informational', content: 'x'.repeat(megabytes * 1e6) });

describe('the engine', () => {
  test('says what a cut chain costs, and what the repair wins back', async () => {
    const { bytes } = brokenSession();
    expect((await diagnose(bytes)).findings[0].message).toContain('resume would forget 6 of 8 messages');
    expect(await repair(bytes)).toMatchObject({ before: { messages: 2 }, after: { messages: 8 } });
  });

  test('drops signed thinking from a change on, and keeps what came before', async () => {
    const s = session('k6', (s) => [s.toolTurn(), s.toolTurn({}, { uuid: 'x' }), s.toolTurn()]);
    const thinking = recordsOf((await repair(s.bytes)).output).filter(
      (line) => line.message.content[0].type === 'thinking',
    );
    expect(thinking.map(({ uuid }) => uuid)).toEqual([s.lines[1].uuid, s.lines[6].uuid]);
  });

  test('keeps thinking where a repair does not alter what is sent', async () => {
    const s = session('same', (s) => Object.assign([...s.toolTurn(), ...s.toolTurn()][0], { slug: 'other' }));
    expect(linesChanged(s.bytes, (await repair(s.bytes)).output)).toEqual([1]);
  });

  test('updates every field that names a removed line', async () => {
    const s = session('refs', (s) => {
      s.ask();
      const { tail } = s.compact(() => [
        s.reply([thought(), text(s.tag())]),
        s.ask(),
        s.reply([text(s.tag()), thought()]),
      ]);
      s.meta('file-history-snapshot', { messageId: tail[0].uuid, snapshot: { messageId: tail[0].uuid } });
      s.turn();
      s.meta('last-prompt', { leafUuid: s.reply([thought()])[0].uuid });
    });
    const { output } = await stripThinking(s.bytes);
    for (const { uuid, message } of s.lines)
      if (message?.content[0].type === 'thinking') expect(String(output)).not.toContain(uuid);
    expect(sentTags(output)).toEqual(s.expected);
  });

  test('stays on the live branch when its last line is removed', async () => {
    const s = session('leaf', (s) => [s.turn(), s.rewound(), s.reply([thought()])]);
    expect(sentTags((await stripThinking(s.bytes)).output)).toEqual(s.expected);
  });

  test('corrects usage after content shrinks', async () => {
    const s = session('usage', (s) => [
      s.ask(),
      s.reply([thought({ thinking: 'word '.repeat(100_000) }), text('Yes.')], {
        usage: { input_tokens: 190_000, output_tokens: 5 },
      }),
    ]);
    expect(recordsOf((await stripThinking(s.bytes)).output).at(-1).message.usage.input_tokens).toBeLessThan(31_000);
  });
});

describe('imported and native records', () => {
  const foreign = (change) =>
    session('foreign', (s) => {
      s.ask();
      const [reply] = s.reply(undefined, { id: undefined });
      change(reply, s.toolTurn());
    }).bytes;

  test("another converter's lines are held to all five invariants, and the client's after them are not", async () => {
    expect(await checksOf(foreign((reply) => delete reply.slug))).toEqual(['warning slug']);
    expect(await checksOf(foreign((reply) => reply.message.content.unshift(thought())))).toEqual([
      'error signed-thinking',
    ]);
    expect(await checksOf(foreign((_, native) => delete native[0].slug))).toEqual([]);
  });

  test('an abandoned line needs its link, and under --strict its slug', async () => {
    const { bytes } = session('strict', (s) => [
      s.turn(),
      Object.assign(s.rewound()[1], { parentUuid: s.newId(), slug: undefined }),
      s.turn(),
    ]);
    expect(await checksOf(bytes)).toEqual(['warning parent-chain', 'note branches']);
    expect(await checksOf(bytes, { strict: true })).toEqual(
      expect.arrayContaining(['warning parent-chain', 'warning slug']),
    );
  });

  test('an unknown key or block type is a note', async () => {
    const { bytes } = session('future', (s) => [
      s.ask(),
      s.reply([{ type: 'hologram' }, { ...text('Hi'), tone: 'warm' }]),
    ]);
    expect(await checksOf(bytes)).toEqual(['note block-types', 'note block-keys']);
  });

  test('a second root is left alone, and --leaf brings the first branch back', async () => {
    const s = session('roots', (s) => [s.turn(), Object.assign(s.turn()[0], { parentUuid: null })]);
    const { changes, findings } = await repair(s.bytes);
    expect(changes).toEqual([]);
    const { output } = await repair(s.bytes, { leaf: findings[0].branches[1].id.slice(0, 8) });
    expect(sentTags(output)).toEqual(['say-001', 'say-002']);
    expect(linesChanged(s.bytes, output)).toEqual([]);
  });
});

describe('large sessions', () => {
  test('only what follows the last compaction is read, and lines are still numbered from the start', async () => {
    const s = session('lazy', (s) => [
      s.turn(),
      padding(s, 6),
      s.compact(() => s.turn()),
      s.turn(),
      s.compact(() => s.turn()),
      s.turn(),
      Object.assign(s.turn()[0], { parentUuid: s.newId() }),
    ]);
    expect(loadSession(bufferSource(s.bytes)).skipped.end).toBeGreaterThan(6e6);
    expect((await diagnose(s.bytes)).findings).toMatchObject([{ check: 'parent-chain', line: s.lines.length - 1 }]);
    const { output } = await repair(s.bytes);
    expect(sentTags(output)).toEqual(s.expected);
    expect(linesChanged(s.bytes, output)).toEqual([s.lines.length - 1]);
  });

  test('a chain that goes around the last compaction is followed back', async () => {
    const s = session('bypass', (s) => {
      const [, fork] = s.turn();
      s.unsent(() => [padding(s, 6), s.compact()]);
      s.tip = fork.uuid;
      s.turn();
    });
    expect(await checksOf(s.bytes)).toContain('error compaction');
    expect(sentTags((await repair(s.bytes)).output)).toEqual(s.expected);
  });

  test('bulk is a note, and goes only when asked', async () => {
    const s = session('bulk', (s) => [s.ask(), s.link({ type: 'progress', data: 'x'.repeat(2e6) }), s.reply()]);
    expect(await checksOf(s.bytes)).toEqual(['note bulk']);
    expect((await repair(s.bytes)).changes).toEqual([]);
    const { output } = await repair(s.bytes, { only: ['bulk'] });
    expect([output.length < 2000, sentTags(output)]).toEqual([true, s.expected]);
  });

  test('a session that the picker hides, or lists with no title, is repaired when asked', async () => {
    const s = session('picker', (s) => [s.ask(`Sort these ${'seeds '.repeat(20_000)}`), s.reply()], {
      entrypoint: 'sdk-ts',
    });
    expect(await checksOf(s.bytes)).toEqual(['note picker', 'note picker']);
    const lines = recordsOf((await repair(s.bytes, { only: ['picker'] })).output);
    expect([lines[0].entrypoint, lines.at(-1).customTitle.slice(0, 10)]).toEqual(['cli', 'Sort these']);
  });
});

describe('images', () => {
  const showing = (...blocks) => session('images', (s) => [s.ask([...blocks, text('Look')]), s.reply()]).bytes;

  test('a wrong label is corrected, and the bytes stay', async () => {
    expect(sentImages((await repair(showing(media(png(8, 8), 'image/jpeg')))).output)).toEqual([
      media(png(8, 8)).source,
    ]);
  });

  test('an oversized image is scaled in proportion', async () => {
    const [{ data }] = sentImages((await repair(showing(media(png(10_000, 50))))).output);
    expect(imageMeta(Buffer.from(data, 'base64'))).toMatchObject({ width: 2000, height: 10 });
  });

  test('a request that is too large keeps every image', async () => {
    const bytes = showing(...Array(8).fill(media(png(1800, 1800, 0))));
    expect(await checksOf(bytes)).toContain('error request-size');
    const { output } = await repair(bytes);
    expect([sentImages(output).length, output.length < 19e6]).toEqual([8, true]);
  });

  test('an image that is really text stays readable', async () => {
    expect(sentTags((await repair(showing(media('<html>say-404</html>')))).output)).toEqual(['say-404', 'say-001']);
  });
});

describe('strip-thinking', () => {
  test.each([
    ['<thinking>plan</thinking>', ''],
    ['\n<think>\nplan\n</think>\n\n    indented answer', '    indented answer'],
    ['<think>one</think><thinking>two</thinking> answer', 'answer'],
    ['<thinking>the `</thinking>` tag ends it</thinking>Answer', 'Answer'],
    ['<think>plan</think>Use <think>x</think> for that.', 'Use <think>x</think> for that.'],
    ['Wrap it in <thinking>…</thinking>.', undefined],
    ['```\n<think>x</think>\n```', undefined],
    ['<thinking> tags are closed by </thinking> as in XML', undefined],
    ['<think>...</think> is the format', undefined],
    ['<thinking>never closed', undefined],
  ])('%j leaves %j', (given, left) => expect(withoutFlattened(given)).toBe(left));

  test("leaves the user's words, and with --flattened-only the thinking that was signed earlier", async () => {
    const s = session('strip', (s) => [
      s.toolTurn(),
      s.ask('<think>mine</think>'),
      s.reply([text('<think>flat</think>'), text('Answer')]),
      s.toolTurn(),
    ]);
    const { output, freedBytes } = await stripThinking(s.bytes, { flattenedOnly: true });
    expect(String(output).match(/mine|flat|"type":"thinking"/g)).toEqual(['"type":"thinking"', 'mine']);
    expect(freedBytes).toBe(s.bytes.length - output.length);
  });
});
