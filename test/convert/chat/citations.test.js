import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { chatOf } from '../../support/chat-builder.js';
import { home, read } from '../../support/harness.js';
import { fromDisk, inMemory, leftOutOf, sentText, storedBy } from '../../support/imports.js';
import { report, sourceUrl, tool } from '../../support/project-chat.js';

const research = (input, ...more) => chatOf('research', ['Look into frost.', [...tool('artifacts', input), ...more]]);
const cite = (end_index, url, more) => ({ start_index: 0, end_index, url, title: url.slice(-1), ...more });
const note = (content, md_citations) => ({
  command: 'create',
  id: 'n',
  title: 'Note',
  type: 'text/markdown',
  content,
  md_citations,
});

describe.each([false, true])('a report with 200 citations of 40 sources (tools as blocks: %s)', (keepTools) => {
  const input = report(200, 40);

  test('costs at most twice its text', async () => {
    const [cited, bare] = await Promise.all(
      [input, { ...input, md_citations: [] }].map((each) => inMemory(research(each), { keepTools })),
    );
    expect(cited.tokens.sent).toBeLessThan(2 * bare.tokens.sent);
    expect(sentText(cited).length).toBeLessThan(2 * input.content.length);
  });

  test('has each source once, in the session, the stored report and the archive', async () => {
    const result = await fromDisk(research(input), { keepTools, archive: home('archive') });
    const archived = read(path.join(result.archive, 'artifacts/Frost report.md'));
    for (const text of [sentText(result), storedBy(result)['outputs/Frost report.md'], archived]) {
      expect(text.match(/https:[^)]+/g)).toEqual(Array.from({ length: 40 }, (_, at) => sourceUrl(at)));
      expect(text).toContain(`40. [Soil and frost, study 39](${sourceUrl(39)})`);
      expect(text.match(/(?<=before it\.\[)\d+/g).map(Number)).toEqual(
        input.md_citations.map((_, at) => (at % 40) + 1),
      );
    }
    expect([result.carried.citations, result.leftOut]).toEqual([200, []]);
  });
});

test('only http and https become links, and a title stays text', async () => {
  const others = ['javascript:alert(1)', 'file:///etc/a', 'data:text/html,x'].map((url) => cite(4, url));
  const odd = cite(4, 'https://a.example/x y)', { title: 'A](javascript:x)\n<b>' });
  const result = await fromDisk(
    research(note('Sow.', [...others, odd]), { type: 'text', text: 'So.', citations: others }),
  );
  expect(storedBy(result)['outputs/Note.md']).toBe(
    'Sow.[1]\n\nSources:\n\n1. [A (javascript:x) \\<b>](https://a.example/x%20y%29)\n',
  );
  expect(sentText(result)).not.toMatch(/alert|file:|data:/);
  expect([result.carried.citations, leftOutOf(result)]).toEqual([1, { citation: 6 }]);
});

test('a number stays with its passage past emoji, line ends and edits, and one with no place is still listed', async () => {
  const citations = [
    cite(8, 'https://x.example/a', { sources: [{ url: 'https://x.example/b', title: 'b' }] }),
    cite(15, 'https://x.example/c'),
    cite(999, 'https://x.example/d'),
  ];
  const update = tool('artifacts', { command: 'update', id: 'n', old_str: 'Sow', new_str: 'Plant' });
  const result = await fromDisk(research(note('🌱🌱 Sow.\n\n# Dig.\n', citations), ...update));
  expect(storedBy(result)['outputs/Note.md']).toMatch(
    /^🌱🌱 Plant\.\[1, 2\]\n\n# Dig\.\[3\]\n\nSources:[\s\S]*4\. \[d\]/,
  );
});

test('code gets no numbers, and its sources are still sent', async () => {
  const result = await fromDisk(research({ ...note('x = 1\n', [cite(1, 'https://x.example/a')]), language: 'python' }));
  expect([storedBy(result), sentText(result)]).toEqual([
    { 'outputs/Note.py': 'x = 1\n' },
    expect.stringContaining('1. [a](https://x.example/a)'),
  ]);
});
