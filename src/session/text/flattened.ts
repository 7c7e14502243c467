/** Where the span that opens `text` closes, and what it holds. Tags in backticks are mentions. */
function leadingSpan(text: string): { inside: string; rest: string } | undefined {
  const [opening, name] = /^\s*<(thinking|think)>/.exec(text) ?? [];
  if (!opening) return undefined;
  let depth = 0;
  for (const tag of text.matchAll(new RegExp(`(?<!\`)<(/?)${name}>|<(/?)${name}>(?!\`)`, 'g'))) {
    depth += tag[1] || tag[2] ? -1 : 1;
    if (!depth) return { inside: text.slice(opening.length, tag.index), rest: text.slice(tag.index + tag[0].length) };
  }
  return undefined;
}

/** A sentence that runs through the tags is about them: "<think> and </think> mark…", "<think>…</think> is how…". */
const isMention = ({ inside, rest }: { inside: string; rest: string }) =>
  /^ (is|are|tags?|blocks?|wraps|marks)\b/.test(rest) ||
  (/^([,.:;]| [a-z])/.test(rest) && /^( [a-z].*|\s*(…|\.{3})\s*)$/.test(inside));

/** The answer that follows flattened thinking; undefined where the text does not start with any. */
export function withoutFlattened(text: string): string | undefined {
  let answer: string | undefined;
  for (let span = leadingSpan(text); span && !isMention(span); span = leadingSpan(answer)) {
    answer = span.rest.replace(/^\s*\n|^[ \t]+/, '');
  }
  return answer;
}
