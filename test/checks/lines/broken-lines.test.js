import { expect, test } from 'vitest';
import { diagnose, repair } from '../../../src/index.ts';
import { fixturesIn, recordsOf, sentTags, session } from '../../support/harness.js';

const caseOf = (name) => fixturesIn('damaged').find((each) => each.name === `broken-lines/${name}`).bytes;

test.each([
  ['torn-before-its-text', 'put a placeholder in its place in the chain', 'progress'],
  ['torn-last-line', 'keep what can be read of the message', 'user'],
  ['stray-output', 'keep its text in a record that is not sent', 'cdce-scrap'],
  ['null-line', 'remove it', undefined],
])('the preview of %s says what is done', async (name, action, type) => {
  const bytes = caseOf(name);
  const [finding] = (await diagnose(bytes)).findings;
  const old = String(bytes).split('\n');
  const added = recordsOf((await repair(bytes)).output).filter(
    (record) => !old.some((line) => line.includes(`"uuid":"${record.uuid}"`)),
  );
  expect([finding.repair, added[0]?.type]).toEqual([action, type]);
});

test.each([
  ['a tear', (json) => `${json.slice(0, 90)}\n`],
  ['a stray quote', (json) => `${json.replace('Reply', 'Re"ply')}\n`],
  ['a lost line end', (json) => json],
])('%s in the compacted history of a large file is found and repaired', async (_, spoil) => {
  const s = session('large', (s) => {
    s.spoil(s.turn()[1], spoil);
    s.turn();
    s.link({ type: 'system', subtype: 'informational', content: 'x'.repeat(6e6) });
    s.compact();
    s.turn();
  });
  expect((await diagnose(s.bytes)).findings).toMatchObject([{ check: 'broken-lines', severity: 'error', line: 2 }]);
  const { output } = await repair(s.bytes);
  expect([recordsOf(output).length, sentTags(output)]).toEqual([s.lines.length, s.expected]);
});

test('an old compaction that is written again at the end of a large file does not become the live one', async () => {
  const s = session('replayed', (s) => {
    const { boundary, summary } = s.compact();
    const old = [boundary, summary, ...s.turn()];
    s.link({ type: 'system', subtype: 'informational', content: 'x'.repeat(6e6) });
    s.compact();
    s.turn();
    s.lines.push(...old);
  });
  expect(sentTags((await repair(s.bytes)).output)).toEqual(s.expected);
});
