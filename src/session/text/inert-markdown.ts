import { withoutControls } from './controls.ts';

const FENCE = /^( {0,3})(`{3,}(?=[^`\n]*$)|~{3,})([^\n]*)/gm;
/** An escape or a code span, to keep; or a stray backtick, a tag, an image, a link, or the definition of one. */
const INLINE = /\\.|(?<!`)(`+)[^`|\n]+\1(?!`)|(`|<(?=[\w/!?])|(?<=!)\[|(?<=\])[(:])/g;
/** What makes a heading, also inside a quote or a list: hashes before a line, or a rule right below one. */
const HEADING = /^([ \t>*+\d.)-]*)(?=#{1,6}(?:\s|$))|(?<=[^\n]\n)([ \t>]*)(?=(?:=+|-+)[ \t]*$)/gm;

export const inertProse = (text: string) =>
  text.replace(INLINE, (match, _span, active) => (active ? `\\${match}` : match)).replace(HEADING, '$&\\');

/** Keeps emphasis, lists and code, but no heading, link or tag, and no code block open past the end. */
export function inertMarkdown(given: string): string {
  const text = withoutControls(given);
  let result = '';
  let from = 0;
  let open = '';
  for (const { 0: line, 1: indent = '', 2: fence = '', 3: info = '', index } of text.matchAll(FENCE)) {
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
