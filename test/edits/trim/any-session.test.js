import { expect, test } from 'vitest';
import { diagnose } from '../../../src/index.ts';
import { repair } from '../../../src/operations/fix.ts';
import { trim } from '../../../src/operations/trim.ts';
import { configDir, fixturesIn, home, read, sentContent, write } from '../../support/harness.js';
import { tagsIn } from '../../support/session-builder.js';

/** The fixture with its results grown until a trim is due. */
const bulky = (bytes) =>
  Buffer.from(bytes.toString('latin1').replaceAll('"Result say-', `"${'beans '.repeat(4000)}say-`), 'latin1');
const spokenTags = (bytes) =>
  tagsIn(
    sentContent(bytes)
      .flat()
      .filter((block) => block?.type === 'text'),
  );
const cases = ['healthy', 'damaged'].flatMap(fixturesIn).filter(({ bytes }) => bytes.includes('"Result say-'));

test.each(cases)('a trim of $name sends what its repair would, and leaves no more faults', async ({ bytes }) => {
  const repaired = await repair(bulky(bytes));
  const file = write(home('session.jsonl'), bulky(bytes));
  const { changes } = await trim(file, { configDir: configDir(), maxTokens: 1500 });
  if (!changes.length) return expect(repaired.after.tokens).toBeLessThanOrEqual(1500);
  const said = spokenTags(Buffer.from(repaired.output));
  expect(tagsIn(sentContent(read(file))).filter((tag) => said.includes(tag))).toEqual(said);
  expect(['healthy', repaired.verdict]).toContain((await diagnose(file)).verdict);
});
