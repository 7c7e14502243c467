import { asArray, asObject, asString, isObject, type JsonObject } from '../json.ts';
import { isThinking } from '../record/api-blocks.ts';
import type { Line } from '../record/line.ts';
import { contentOf } from '../record/record.ts';
import { readableText } from './readable.ts';
import { preview } from './words.ts';

/** Saves an image or PDF, and returns its address relative to the transcript. */
export type MediaSaver = (type: string, base64: string) => string;

const FENCE = /^( {0,3})(`{3,}(?=[^`\r\n]*$)|~{3,})([^\r\n]*)/gm;
/** An escape or a code span, to keep; or a stray backtick, a tag, an image, or a link that is not to the web. */
const INLINE =
  /\\.|(?<!`)(`+)[^`|\r\n]+\1(?!`)|(`|<(?=[A-Za-z/!?])|(?<=!)\[|(?<=\])\((?!https?:\/\/)|(?<=\]):(?=\s*(?:<|[a-z]+[:&\\](?!\/\/))))/gi;

const inertProse = (text: string) =>
  /[`<]|!\[|\][(:]/.test(text) ? text.replace(INLINE, (match, _span, active) => (active ? `\\${match}` : match)) : text;

/** Keeps formatting, but nothing that a viewer would run or fetch, and no code block open past the end. */
export function inertMarkdown(text: string): string {
  let result = '';
  let from = 0;
  let open = '';
  for (const { 0: line, 1: indent = '', 2: fence = '', 3: info = '', index } of text.matchAll(FENCE)) {
    if (index > 0 && !'\r\n'.includes(text[index - 1] ?? '')) continue;
    if (!open) {
      // Without its indent the block is at the top level, where only its own fence can end it.
      result += inertProse(text.slice(from, index));
      [from, open] = [index + indent.length, fence];
    } else if (fence.startsWith(open) && /^[ \t]*$/.test(info)) {
      result += text.slice(from, index + line.length);
      [from, open] = [index + line.length, ''];
    }
  }
  return open ? `${result}${text.slice(from)}\n${open}` : result + inertProse(text.slice(from));
}

function* blockParts(block: JsonObject, save: MediaSaver | undefined): Generator<string> {
  const source = asObject(block.source);
  if (save && source?.type === 'base64') {
    const address = save(asString(source.media_type) ?? '', asString(source.data) ?? '');
    yield block.type === 'image' ? `![image](${address})` : `[document](${address})`;
  } else if (!isThinking(block)) {
    yield inertMarkdown(readableText(block));
    if (save)
      for (const item of asArray(block.content))
        if (isObject(item) && item.type === 'image') yield* blockParts(item, save);
  }
}

/** A conversation as a Markdown document, piece by piece. */
export function* transcriptOf(title: string, lines: readonly Line[], save?: MediaSaver): Generator<string> {
  yield `# ${inertProse(preview(title, 200))}\n`;
  let speaker = '';
  for (const line of lines) {
    if (!line.blocks.length || line.apiError !== undefined) continue;
    const now = line.isReply || line.hasResult ? 'Claude' : 'User';
    if (now !== speaker) yield `\n## ${now}\n`;
    speaker = now;
    for (const block of contentOf(line.peek()).filter(isObject)) {
      for (const part of blockParts(block, save)) if (part) yield `\n${part}\n`;
    }
  }
}
