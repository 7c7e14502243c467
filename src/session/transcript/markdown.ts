import { withoutControls } from '../text/controls.ts';
import { inertMarkdown, inertProse } from '../text/inert-markdown.ts';
import { callText, fenced, resultText } from '../text/readable.ts';
import { preview } from '../text/words.ts';
import { type Foldable, folded, mediaLabel } from './folded.ts';
import { type MediaPart, mediaOf, type Part } from './parts.ts';
import { type Detail, type Entry, SPEAKERS, type Transcript } from './transcript.ts';

export interface MarkdownOptions extends Detail {
  /** Where an image or PDF is saved, relative to the document. */
  addressOf?(media: MediaPart): string;
}

const oneLine = (text: string) => inertProse(withoutControls(preview(text, 400)));

function mediaText(media: MediaPart, { addressOf }: MarkdownOptions): string {
  if (!addressOf) return `*(${mediaLabel(media)})*`;
  return `${media.type.startsWith('image/') ? '![image]' : '[document]'}(${addressOf(media)})`;
}

function foldedText(part: Foldable): string {
  const { name, gist, outcome } = folded(part);
  const code = gist && ` \`${gist.replaceAll('`', "'").replaceAll('|', '¦')}\``;
  return `- ${oneLine(`**${name}**${code}${outcome && ` (${outcome})`}`)}`;
}

function unfoldedTexts(part: Foldable): string[] {
  if (part.kind === 'note') return [inertMarkdown(`[${preview(part.label)}]\n${fenced(part.text)}`)];
  // All of it lies inside one fence.
  if (part.kind === 'result') return [resultText(withoutControls(part.text), part.isError)];
  return [inertMarkdown(callText(part.name, part.input)), ...(part.result ? unfoldedTexts(part.result) : [])];
}

function partTexts(part: Part, options: MarkdownOptions): string[] {
  if (part.kind === 'media') return [mediaText(part, options)];
  if (part.kind === 'text') return [inertMarkdown(part.text)];
  if (part.kind === 'thinking') return [];
  if (!options.tools) return [foldedText(part)];
  return [...unfoldedTexts(part), ...mediaOf(part).map((media) => mediaText(media, options))];
}

/** Only cdce's own lines are headings, so nothing that was said can pass for one. */
function* paragraphsOf(entries: Iterable<Entry>, options: MarkdownOptions): Generator<string> {
  for (const entry of entries) {
    if (entry.kind === 'message') {
      if (entry.opens) yield `## ${SPEAKERS[entry.role]}`;
      for (const part of entry.parts) yield* partTexts(part, options);
      continue;
    }
    yield `### ${oneLine(entry.text)}`;
    if (!('content' in entry) || (entry.kind === 'rewound' && !options.branches)) continue;
    yield* paragraphsOf(entry.content, options);
    yield '### End of the branch';
  }
}

/** A transcript as a Markdown document, piece by piece. */
export function* markdownOf({ title, details, entries }: Transcript, options: MarkdownOptions): Generator<string> {
  yield `# ${oneLine(title)}\n`;
  if (details.length) yield `\n${oneLine(details.join(' · '))}\n`;
  for (const paragraph of paragraphsOf(entries, options)) yield `\n${paragraph}\n`;
}
