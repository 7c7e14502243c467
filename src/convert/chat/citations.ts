import { asArray, asObject, asString, isObject, type JsonObject } from '../../session/json.ts';
import { ACTIVE } from '../../session/text/controls.ts';
import { link } from '../../session/text/readable.ts';
import { preview } from '../../session/text/words.ts';

export interface Citation {
  /** Where the cited passage ends in its text, in UTF-16 units. Undefined where that is not known. */
  end: number | undefined;
  /** Address to title. Only http and https: any other link could run something. */
  sources: Map<string, string>;
}

function sourcesOf(citation: JsonObject): Citation['sources'] {
  const sources = new Map<string, string>();
  for (const { url: given, details, title, metadata } of [citation, ...asArray(citation.sources).filter(isObject)]) {
    const url = asString(given ?? asObject(details)?.url)?.trim();
    if (url && /^https?:\/\//i.test(url) && !sources.get(url))
      sources.set(url, asString(title) || asString(asObject(metadata)?.preview_title) || '');
  }
  return sources;
}

/** The citations of a text. claude.ai counts their places in characters, of which an emoji is one. */
export function citationsIn(list: unknown, text = ''): Citation[] {
  const entries = asArray(list).filter(isObject);
  let units = 0;
  const ends =
    entries.length && /[\ud800-\udbff]/.test(text)
      ? [0, ...Array.from(text, (character) => (units += character.length))]
      : undefined;
  return entries.map((citation) => {
    const at = Number(citation.end_index ?? Number.NaN);
    const end = Number.isInteger(at) && at >= 0 ? (ends ? ends[at] : at) : undefined;
    return { end: end !== undefined && end <= text.length ? end : undefined, sources: sourcesOf(citation) };
  });
}

const sourceLink = (url: string, title: string) =>
  link(
    preview(title || url, 300)
      .replace(ACTIVE, '')
      .replace(/[\\<`]/g, '\\$&'),
    url.replace(ACTIVE, ''),
  );

/** Each source once, in the order of its first citation. */
function titlesOf(citations: readonly Citation[]): Map<string, string> {
  const titles = new Map<string, string>();
  for (const { sources } of citations) for (const [url, title] of sources) if (!titles.get(url)) titles.set(url, title);
  return titles;
}

/** A reply's text, with its sources in a line below. */
export function withSourceLine(text: string, citations: readonly Citation[]): string {
  const links = Array.from(titlesOf(citations), ([url, title]) => sourceLink(url, title));
  return links.length ? `${text}\n\nSources: ${links.join(', ')}` : text;
}

export function sourceList(citations: readonly Citation[]): string {
  const rows = Array.from(titlesOf(citations), ([url, title], at) => `${at + 1}. ${sourceLink(url, title)}`);
  return rows.length ? `Sources:\n\n${rows.join('\n')}\n` : '';
}

const REST_OF_WORD = /(?<=[\w-])[\w-]{0,80}/y;

/** A document with the number of its source after each cited passage, and the numbered links at its end. */
export function withNumberedSources(text: string, citations: readonly Citation[]): string {
  const numbers = new Map([...titlesOf(citations).keys()].map((url, at) => [url, at + 1]));
  if (!numbers.size) return text;
  const marks = new Map<number, Set<number | undefined>>();
  for (const { end, sources } of citations) {
    if (!end || !sources.size) continue;
    REST_OF_WORD.lastIndex = end;
    const at = end + (REST_OF_WORD.exec(text)?.[0].length ?? 0);
    const cited = marks.get(at) ?? new Set();
    for (const url of sources.keys()) cited.add(numbers.get(url));
    marks.set(at, cited);
  }
  let [marked, from] = ['', 0];
  for (const [at, cited] of [...marks].sort(([a], [b]) => a - b)) {
    // Before any line end, or the mark would open the next line and undo its heading or list item.
    const passage = text.slice(from, at).trimEnd();
    marked += `${passage}[${[...cited].join(', ')}]`;
    from += passage.length;
  }
  return `${(marked + text.slice(from)).trimEnd()}\n\n${sourceList(citations)}`;
}
