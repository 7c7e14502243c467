import { createHash } from 'node:crypto';
import { asObject, asString } from '../../session/json.ts';
import { decodeBase64, inspectMedia, PDF } from '../../session/record/media.ts';
import { type Foldable, folded, mediaLabel } from '../../session/transcript/folded.ts';
import { type CallPart, type MediaPart, mediaOf, type Part } from '../../session/transcript/parts.ts';
import { type Detail, type Entry, type Role, SPEAKERS, type Transcript } from '../../session/transcript/transcript.ts';
import { localTime } from '../columns.ts';
import { STYLE } from './html-style.ts';
import { code, escaped, prose } from './html-text.ts';

const POLICY = `default-src 'none'; img-src data:; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'; base-uri 'none'; form-action 'none'`;

/** The type comes from the bytes, and they are encoded anew, so that nothing of the file's text reaches the address. */
function mediaHtml(media: MediaPart): string {
  const bytes = decodeBase64(media.data);
  const { type } = inspectMedia(bytes);
  const [label, address] = [mediaLabel(media), `data:${type};base64,${bytes.toString('base64')}`];
  if (!type) return `<p class="file">${label}, unreadable</p>`;
  return type === PDF
    ? `<p class="file"><a download="document.pdf" href="${address}">${label}</a></p>`
    : `<img alt="${label}" src="${address}">`;
}

function inputHtml({ input }: CallPart): string {
  const fields = asObject(input) ?? { input };
  const extension = /\.(\w+)$/.exec(asString(fields.file_path) ?? '')?.[1];
  const rows = Object.entries(fields).map(([key, value]) => {
    const language = key === 'command' ? 'bash' : /content|string|text/.test(key) ? extension : '';
    const shown =
      typeof value === 'string' ? code(value, language) : code(JSON.stringify(value, null, 2) ?? '', 'json');
    return `<dt>${escaped(key)}</dt><dd>${shown}</dd>`;
  });
  return `<dl>${rows.join('')}</dl>`;
}

const fold = (kind: string, summary: string, body: string, isOpen?: boolean) =>
  `<details class="fold ${kind}"${isOpen ? ' open' : ''}><summary>${summary}</summary><div>${body}</div></details>`;

function foldHtml(part: Foldable, { tools }: Detail): string {
  const { name, gist, outcome, isError } = folded(part);
  const output = part.kind === 'call' ? part.result?.text : part.text;
  return fold(
    isError ? 'failed' : part.kind,
    `<b>${escaped(name)}</b><span>${escaped(gist)}</span><i>${outcome}</i>`,
    (part.kind === 'call' ? inputHtml(part) : '') +
      (output?.trim() ? code(output) : '') +
      mediaOf(part).map(mediaHtml).join(''),
    tools,
  );
}

function partHtml(part: Part, role: Role, detail: Detail): string {
  if (part.kind === 'media') return mediaHtml(part);
  if (part.kind === 'thinking')
    return fold('note', '<b>Thinking</b>', `<div class="typed">${escaped(part.text)}</div>`, detail.tools);
  if (part.kind !== 'text') return foldHtml(part, detail);
  // A prompt is seldom meant as Markdown: a pasted log has to keep its stars and its indents.
  return role === 'user' && !/^```/m.test(part.text)
    ? `<div class="typed">${escaped(part.text)}</div>`
    : `<div class="prose">${prose(part.text)}</div>`;
}

function* entriesHtml(entries: Iterable<Entry>, detail: Detail): Generator<string> {
  let closing = '';
  for (const entry of entries) {
    if (entry.kind !== 'message' || entry.opens) {
      yield closing;
      closing = '';
    }
    if (entry.kind === 'message') {
      const { role, line, time, opens, parts } = entry;
      if (opens)
        yield `<section class="${role}" id="line-${line}"><header><h2>${SPEAKERS[role]}</h2><a href="#line-${line}">${localTime(time) || `line ${line}`}</a></header>\n`;
      closing = '</section>\n';
      for (const part of parts) yield `${partHtml(part, role, detail)}\n`;
    } else if ('content' in entry) {
      const isOpen = entry.kind === 'hidden' || detail.branches;
      yield `<details class="aside ${entry.kind}"${isOpen ? ' open' : ''}><summary>${escaped(entry.text)}</summary>\n`;
      yield* entriesHtml(entry.content, detail);
      yield '</details>\n';
    } else yield `<p class="mark ${entry.kind}">${escaped(entry.text)}</p>\n`;
  }
  yield closing;
}

/** One page that holds all it shows. It has no script, and its policy lets it load nothing. */
export function* htmlOf({ title, details, entries }: Transcript, detail: Detail): Generator<string> {
  yield `<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(title)}</title>
<style>${STYLE}</style>
</head>
<body>
<header>
<label class="theme" title="Switch between light and dark"><input type="checkbox" aria-label="Switch between light and dark">◐</label>
<h1>${escaped(title)}</h1>
<p>${details.map((fact) => `<span>${escaped(fact)}</span>`).join('')}</p>
</header>
<main>
`;
  yield* entriesHtml(entries, detail);
  yield '</main>\n</body>\n</html>\n';
}
