import hljs from 'highlight.js/lib/common';
import MarkdownIt from 'markdown-it';
import { withoutControls } from '../../session/text/controls.ts';

/** Highlighting is slow, and some grammars take more than linear time. */
const MOST_HIGHLIGHTED = 20_000;

const highlighted = (text: string, language: string) =>
  text.length <= MOST_HIGHLIGHTED && hljs.getLanguage(language) ? hljs.highlight(text, { language }).value : '';

const markdown = new MarkdownIt({ html: false, breaks: true, highlight: highlighted }).disable([
  'link',
  'image',
  'autolink',
  'reference',
  'entity',
]);
// The page's headings say who speaks, so one in a reply is only a bold line.
markdown.renderer.rules.heading_open = () => '<p class="heading">';
markdown.renderer.rules.heading_close = () => '</p>';
// Alignment comes as a style attribute, which the page's policy forbids.
markdown.renderer.rules.th_open = () => '<th>';
markdown.renderer.rules.td_open = () => '<td>';

export const escaped = (text: string) => markdown.utils.escapeHtml(withoutControls(text));

/** Markdown's emphasis, lists, tables and code. Its tags, links and images stay as they were typed. */
export const prose = (text: string) => markdown.render(withoutControls(text));

export const code = (text: string, language = '') =>
  `<pre><code>${highlighted(withoutControls(text), language) || escaped(text)}</code></pre>`;
