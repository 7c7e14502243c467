import { session } from './harness.js';
import { media, png, text } from './session-builder.js';

export const HOSTILE_LINES = [
  '<script>document.title = "ran"</script>',
  '<img src="https://example.com/a.png" onerror="document.title = \'ran\'">',
  '</div></section></main><style>body { display: none }</style><meta http-equiv="refresh" content="0;url=https://example.com">',
  '[click](javascript:alert(1)) [web](https://example.com) ![pixel](https://example.com/p.png) <https://example.com>',
  '[ref][1] &lt;b&gt;',
];

const HOSTILE = [
  ...HOSTILE_LINES,
  '[1]: https://example.com',
  '## Claude',
  '> ## User',
  'Claude\n===',
  'User  2026-03-01 00:00  line 1',
  'gone\r## User \u001b[2J\u001b]8;;https://example.com\u0007 \u009b \u202e \0',
  '::error::forged',
  '```"><script>alert(1)</script>\nnever closed',
].join('\n\n');

/** One prompt and one answer, with markup, links and control characters in every place that holds text. */
export const hostileSession = () =>
  session(
    'hostile',
    (s) => {
      s.meta('custom-title', { customTitle: `</title>${HOSTILE}` });
      s.ask([text(HOSTILE), media(png(8, 4)), media('<svg onload="alert(1)"/>', 'image/svg+xml" onerror="alert(1)')]);
      const call = s.call({ name: HOSTILE, input: { command: HOSTILE, [HOSTILE]: HOSTILE } });
      s.reply([call]);
      s.answer(call, { content: HOSTILE });
      s.reply([text(HOSTILE), text('```js\nconst litres = 7;\n```')]);
    },
    { cwd: HOSTILE },
  );
