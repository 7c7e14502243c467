import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { carryOver } from '../../src/engine/graft.ts';
import { diagnose, repair } from '../../src/index.ts';
import { trim } from '../../src/operations/trim.ts';
import { undo } from '../../src/operations/undo.ts';
import { toBuffer } from '../../src/session/file/serialize.ts';
import { bufferSource } from '../../src/session/file/source.ts';
import { configDir, fixturesIn, home, install, read, sentTags, session, write } from '../support/harness.js';
import { wordySession } from '../support/projects.js';
import { sentContent, sentRecords } from '../support/reader.js';
import { tagsIn, text } from '../support/session-builder.js';

const takeBack = (file) => undo([file], { configDir: configDir() });
const LATER = ['say-901', 'say-902'];
const messagesOf = (file) => sentRecords(fs.readFileSync(file)).filter(({ message }) => message);

async function expectRefused(file) {
  const before = read(file);
  await expect(takeBack(file)).rejects.toThrow(/losing messages.*earlier version is .*\.bak/);
  expect(read(file) === before).toBe(true);
}

/** Appends a turn where a client would resume, after whatever `first` writes. */
function goOn(file, first) {
  const { uuid, isSidechain = false } = sentRecords(fs.readFileSync(file)).at(-1);
  const later = session(
    'later',
    (s) => {
      s.tip = uuid;
      first?.(s);
      s.ask(LATER[0]);
      s.reply([text(LATER[1])]);
    },
    { isSidechain },
  );
  for (const line of later.lines) line.timestamp = line.timestamp.replace(/^\d+/, '2099');
  fs.appendFileSync(file, later.bytes);
}

const compacting = (tail) => (s) => {
  const { summary, compactMetadata } = s.compact();
  const uuids = tail.map(({ uuid }) => uuid);
  summary.message.content = 'Summary';
  compactMetadata.preservedSegment = { headUuid: uuids[0], anchorUuid: summary.uuid, tailUuid: uuids.at(-1) };
  compactMetadata.preservedMessages = { anchorUuid: summary.uuid, uuids, allUuids: uuids };
};

const endsInSummary = session('torn summary', (s) => [s.turn(), s.turn(), s.compact()]);
const reusesUuid = session('reused', (s) => {
  const [, first] = s.turn();
  s.turn();
  s.turn()[1].uuid = first.uuid;
});
const damaged = [
  ...fixturesIn('damaged').filter(({ bytes, repaired }) => !bytes.equals(repaired)),
  { name: 'ends inside a summary', bytes: Buffer.from(String(endsInSummary.bytes).replace(/Summary.*\n$/, 'Su')) },
  { name: 'last line reuses a uuid', bytes: Buffer.from(reusesUuid.bytes) },
];

// The two clients resume these on different branches, and a turn can follow only one.
const FORKED = ['leaf-pointer/stale', 'last line reuses a uuid'];

describe.each(damaged)('fix, go on, undo: $name', ({ name, bytes }) => {
  async function fixed() {
    const file = write(home('session.jsonl'), bytes);
    await repair(file);
    return file;
  }
  const spoken = (content) => sentRecords(content).filter((line) => line.message && !line.isApiErrorMessage);

  test('sends what the restored file did, in order, and then the new turn, or is refused', async () => {
    const file = await fixed();
    goOn(file);
    if (FORKED.includes(name)) return expectRefused(file);
    await takeBack(file);
    const [was, after] = [spoken(bytes).map(({ uuid }) => uuid), fs.readFileSync(file)];
    const now = spoken(after);
    expect(after.subarray(0, bytes.length).equals(bytes)).toBe(true);
    expect(now.map(({ uuid }) => uuid).filter((id) => was.includes(id))).toEqual(was);
    expect(tagsIn(now.slice(-2).map(({ message }) => message.content))).toEqual(LATER);
  });
});

describe('a compaction after a trim', () => {
  async function compacted(s, kept) {
    const file = install(s);
    await trim(file, { maxTokens: 2000 });
    goOn(file, compacting(messagesOf(file).slice(-kept)));
    const before = sentContent(read(file));
    await takeBack(file);
    expect([sentContent(read(file)), (await diagnose(file)).verdict]).toEqual([before, 'healthy']);
    return file;
  }

  test("keeps the originals of trim's copies", async () => {
    const s = wordySession();
    const file = await compacted(s, 2);
    expect(messagesOf(file).slice(1, 3)).toEqual(s.lines.slice(-2));
  });

  test('keeps a shortened copy as it was sent', async () => {
    const s = wordySession();
    s.ask(`${s.tag()} ${'peas '.repeat(5000)}`);
    s.reply();
    expect(sentTags(read(await compacted(s, 2)))).toEqual([...s.expected.slice(-2), ...LATER]);
  });
});

test('a compaction keeps the result that a repair had added', async () => {
  const s = session('unanswered', (s) => [s.turn(), s.toolTurn()]);
  const lastCall = s.lines.findLastIndex(({ message }) => message?.content.some?.(({ type }) => type === 'tool_use'));
  const [lost] = s.lines.splice(lastCall + 1, 1);
  s.lines.at(-1).parentUuid = lost.parentUuid;
  const file = install(s);
  await repair(file, { strict: true });
  goOn(file, compacting(messagesOf(file).slice(-3)));
  const before = sentContent(read(file));
  await takeBack(file);
  expect([sentContent(read(file)), JSON.stringify(before)]).toEqual([before, expect.stringContaining('tool_result')]);
});

test("a rewind to one of trim's copies stays a rewind", async () => {
  const s = wordySession();
  const file = install(s);
  await trim(file, { maxTokens: 2000 });
  goOn(file, (later) => Object.assign(later, { tip: messagesOf(file).at(-3).uuid }));
  await takeBack(file);
  expect(sentTags(read(file))).toEqual([...s.expected.slice(0, -2), ...LATER]);
});

test('turns that a client would not reach in the restored file are refused, with nothing touched', async () => {
  const s = session('large', (s) => [s.turn(), s.ask('x '.repeat(3e6)), s.reply(), s.turn()]);
  const file = write(home('large.jsonl'), String(s.bytes).replace('\n', '\n{"type":"mo\n'));
  await repair(file, { only: ['broken-lines'] });
  goOn(file);
  await expectRefused(file);
});

test('a turn typed into a damaged session is carried over to the repaired end', async () => {
  const { bytes, repaired, sent } = damaged.find(({ name }) => name === 'leaf-pointer/stale');
  const file = write(home('session.jsonl'), bytes);
  goOn(file);
  const parts = [repaired, bytes, fs.readFileSync(file).subarray(bytes.length)];
  const carried = await carryOver(...parts.map((part) => ({ source: bufferSource(part), start: 0, end: part.length })));
  expect(sentTags(toBuffer(carried))).toEqual([...sent, ...LATER]);
});
