import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { inertMarkdown } from '../../../src/session/text/inert-markdown.ts';

import { runs } from '../../support/runs.js';

const RENDERERS = [new MarkdownIt({ html: true, linkify: true }), new MarkdownIt('commonmark')];

test.each([
  ['<img src=x> and `<b>`', '\\<img src=x> and `<b>`'],
  ['![t](t.png) [a](javascript:x)', '!\\[t]\\(t.png) [a]\\(javascript:x)'],
  ['https://example.com www.example.com `https://a`', 'https\\://example.com www\\.example.com `https://a`'],
  ['```html\n<b>\n```\n<b>', '```html\n<b>\n```\n\\<b>'],
  ['````\nopen\n```', '````\nopen\n```\n````'],
  ['- a\n  ```\n  b\n<script>', '- a\n  ```\n  b\n  ```\n\\<script>'],
  ['# Title\n    f[0](<b>)', '\\# Title\n\n```\nf[0](<b>)\n```'],
])('%j stays text', (given, written) => expect(inertMarkdown(given)).toBe(written));

test.each([
  '1. Install:\n   ```bash\n   npm i\n   ```\n2. Then:\n   - edit\n     ```ts\n     a: Array<b> = [`x`];\n\n     # c\n     ---\n     ```\n   - run',
  'See\n\n    List<String> x = f[0](1);\n\n      # more',
  '> ```\n> a<b\n>\n>   c\n> ```',
  '>~~~\n>  ```\n>~~~',
  '- ```\n  # a\n      <b>\n  ```\n- > 1. x\n  >\n  >        <b>',
  '-\ta\n\n\t\t<b>\n\t\t\t<i>',
])('the code in %j renders as it did', (given) => {
  for (const renderer of RENDERERS) expect(renderer.render(inertMarkdown(given))).toBe(renderer.render(given));
});

test('a text of millions of characters is one code block', () => {
  const pasted = 'a *b* <c>\n'.repeat(300_000);
  expect(inertMarkdown(pasted) === `\`\`\`\n${pasted}\`\`\``).toBe(true);
});

test('no arrangement of blocks makes markup live, or swallows what follows', () => {
  const lead = fc.constantFrom('', ' ', '  ', '    ', '\t', '>', '> ', '- ', '1. ', '2. ', '10. ');
  const body = fc.constantFrom(
    ...['```', '````', '~~~', '``` a`', '`', '', '', 'a', '# h', '---', '===', '***', '-', 'a|b\n-|-', '\\'],
    ...['<img>', '<img>', '<div>', '[a](b)', '[a]: b', 'http://a.example'],
  );
  const line = fc.tuple(fc.array(lead, { maxLength: 3 }), body).map(([leads, rest]) => leads.join('') + rest);
  fc.assert(
    fc.property(fc.constantFrom('a', '- a'), fc.array(line, { maxLength: 10 }), (before, lines) => {
      for (const renderer of RENDERERS) {
        const html = renderer.render(`${before}\n\n${inertMarkdown(lines.join('\n'))}\n\n## End`);
        expect(html.match(/<(img|div|a|h\d)\b.*/g)).toEqual(['<h2>End</h2>']);
      }
    }),
    { ...runs(2000), examples: [['a', ['1. a|b\n-|-', '    -', '<img>', '2.     ``` a`']]] },
  );
});
