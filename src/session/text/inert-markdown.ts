import MarkdownIt from 'markdown-it';
import { withoutControls } from './controls.ts';
import { fenced } from './readable.ts';

/** An escape or a code span, to keep; or a stray backtick or fence, a tag, an image, a link, its definition, or a bare URL. */
const INLINE = /\\.|(?<!`)(`+)[^`|\n]+\1(?!`)|(`|~(?=~~)|<(?=[\w/!?])|(?<=!)\[|(?<=\])[(:]|:(?=\/\/)|(?<=www)\.)/gi;
/** What makes a heading, also inside a quote or a list: hashes before a line, or a rule right below one. */
const HEADING = /^([ \t>*+\d.)-]*)(?=#{1,6}(?:\s|$))|(?<=[^\n]\n)([ \t>]*)(?=(?:=+|-+)[ \t]*$)/gm;
/** Once a heading is a paragraph, it would swallow the indented code right below it. */
const HEADING_OVER_CODE = /^#{1,6} .*(?=\n(?: {4}|\t))/gm;
/** Renderers differ on whether a line that opens a list item can head a table, and then on all that follows. */
const TABLE_UNDER_ITEM = /^([ \t>]*(?:[*+-]|\d+[.)])[ \t][^|\n]*\|.*\n[ \t>]*)(?=[-:|][-:| \t]*$)/gm;
/** A longer text is a pasted file, and is kept as one code block: reading it as Markdown would take many times its size. */
const LONGEST_PROSE = 2_000_000;
const MAY_HOLD_CODE = /```|~~~| {4}|\t/;
/** Stand-ins for a backslash and an empty line, which shape the blocks as those will, and can be taken out of code again. */
const [ESCAPE, GAP] = ['\x01', '\x02\n'];

const inertInline = (text: string) => text.replace(INLINE, (match, _span, active) => (active ? `\\${match}` : match));

export const inertProse = (text: string) => inertInline(text).replace(HEADING, '$&\\');

/** By line, where its innermost block starts: the markers and indent before it, and how much of that is its own. */
type Starts = { lead: string; own: number }[];

let parser: InstanceType<typeof MarkdownIt> | undefined;

function blockParser() {
  const made = new MarkdownIt().disable(['table', 'reference']);
  made.core.ruler.enableOnly('block');
  made.block.ruler.before('code', 'start', ({ src, bMarks, tShift, sCount, blkIndent, env }, line) => {
    const at = (bMarks[line] ?? 0) + (tShift[line] ?? 0);
    const lead = src.slice(src.lastIndexOf('\n', at) + 1, at);
    (env.starts as Starts)[line] = { lead, own: (sCount[line] ?? 0) - blkIndent };
    return false;
  });
  return made;
}

/** A closed fence at the margin of its list item or quote, which is code to any renderer and after any text. */
function codeBlock(code: string, info: string, { lead, own }: Starts[number]): string {
  const block = fenced(code.replaceAll(GAP, '').replaceAll(ESCAPE, ''), info.trim().split(/\s/)[0]);
  const spaced = lead.replace(/([^\t]*)\t/g, (_, before) => before + ' '.repeat(4 - (before.length % 4)));
  const first = spaced.slice(0, spaced.length - own).replace(/>(?! )/g, '> ');
  return first ? first + block.replaceAll('\n', `\n${first.replace(/[^>]/g, ' ')}`) : block;
}

function inertBlocks(text: string): string {
  if (text.length > LONGEST_PROSE) return fenced(text);
  if (!MAY_HOLD_CODE.test(text)) return inertProse(text);
  const marked = text
    .replace(HEADING_OVER_CODE, `$&${GAP}`)
    .replace(HEADING, `$&${ESCAPE}`)
    .replace(TABLE_UNDER_ITEM, `$&${ESCAPE}`);
  const [lines, starts, pieces]: [string[], Starts, string[]] = [marked.split('\n'), [], []];
  let from = 0;
  const addProse = (to: number) =>
    to > from &&
    pieces.push(inertInline(lines.slice(from, to).join('\n')).replaceAll(ESCAPE, '\\').replaceAll(GAP, '\n'));
  parser ??= blockParser();
  for (const { type, map, content, info } of parser.parse(marked, { starts })) {
    const start = map && starts[map[0]];
    if (!start || (type !== 'fence' && type !== 'code_block')) continue;
    addProse(map[0]);
    pieces.push(codeBlock(content, info, start));
    from = map[1];
  }
  addProse(lines.length);
  return pieces.join('\n');
}

/** The first fence from `from` on, if it stands at the margin and is closed there. Nothing around it can change its meaning. */
function plainFence(text: string, from: number) {
  const start = text.indexOf('```', from);
  const isAtMargin = start === 0 || (start > 0 && text[start - 1] === '\n');
  const bodyStart = isAtMargin ? text.indexOf('\n', start) + 1 : 0;
  const [, ticks, info = ''] = (bodyStart && /^(`+)([^`]*)$/.exec(text.slice(start, bodyStart))) || [];
  if (!ticks || text.slice(from, start).includes('~~~')) return undefined;
  const close = text.indexOf(ticks, bodyStart);
  const end = close + ticks.length;
  const isClosed = close > 0 && text[close - 1] === '\n' && (text[end] ?? '\n') === '\n';
  return isClosed ? { start, end, info, code: text.slice(bodyStart, close) } : undefined;
}

/** Keeps emphasis, lists and code, but no heading, link or tag, and no code block open past the end. */
export function inertMarkdown(given: string): string {
  const text = withoutControls(given);
  const pieces: string[] = [];
  let from = 0;
  // Most of a transcript lies in such fences, and is spared the parser.
  for (let fence = plainFence(text, 0); fence; fence = plainFence(text, from)) {
    if (fence.start > from) pieces.push(inertBlocks(text.slice(from, fence.start - 1)));
    pieces.push(codeBlock(fence.code, fence.info, { lead: '', own: 0 }));
    from = fence.end + 1;
  }
  if (from <= text.length) pieces.push(inertBlocks(text.slice(from)));
  return pieces.join('\n');
}
