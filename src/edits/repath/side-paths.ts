import { isWindowsPath } from '../../session/folders.ts';
import { literal } from '../../session/search/query.ts';
import { asBytes, asJsonBytes } from '../../session/text/bytes.ts';
import { type Patch, patchedText } from '../../session/text/spans.ts';

const nameOf = (path: string) => path.split(/[\\/]/).at(-1) ?? '';
const parentOf = (path: string) => path.slice(0, -nameOf(path).length - 1);

const LONGEST_PREFIX = 500;

/** Where the path to another machine's `projects` folder starts, in a text that ends with it. */
function foreignStart(before: string, slash: string): number {
  const [s, name] = [literal(slash), '[^\\s\\\\/"\'`<>()]+'];
  const folder = `${s}(?:(?:Users|home)${s}${name}(?: ${name}){0,3}|${name})`;
  return before.search(new RegExp(`(?<=^|[\\s"'\`(=>[]|\\\\[nt])(?:[A-Za-z]:)?(?:${folder}){1,12}${s}projects${s}$`));
}

/** Rewrites the paths to what moves from one project folder to another. Its cost does not grow with their number. */
export class SidePaths {
  /** The project folders, by the name of the old one and of what moves out of it. */
  readonly #moves: Map<string, { from: string; to: string }>;
  readonly #pattern: RegExp;

  constructor(entries: readonly { from: string; to: string }[]) {
    this.#moves = new Map(
      entries.map(({ from, to }) => [
        `${nameOf(parentOf(from))}/${nameOf(from)}`,
        { from: parentOf(from), to: parentOf(to) },
      ]),
    );
    const names = new Set([...this.#moves.values()].map(({ from }) => literal(nameOf(from))));
    const slash = String.raw`\\{1,4}|\\?/`;
    this.#pattern = new RegExp(`(?:${[...names].join('|')})(?=(${slash})([\\w.-]*\\w)((?:\\1[\\w.-]+){0,9}))`, 'g');
  }

  *#patchesIn(text: string, encode: (text: string) => string): Generator<Patch> {
    if (!this.#moves.size) return;
    for (const { 0: project, 1: slash = '', 2: entry, 3: rest = '', index } of text.matchAll(this.#pattern)) {
      const move = this.#moves.get(`${project}/${entry}`);
      if (!move || !text.endsWith(slash, index)) continue;
      const [end, from] = [index + project.length, encode(move.from)];
      if (text.endsWith(from, end)) {
        if (move.from !== move.to) yield { start: end - from.length, end, text: encode(move.to) };
        continue;
      }
      // The path was recorded under another home folder, perhaps with the other slash.
      const before = text.slice(Math.max(0, index - LONGEST_PREFIX), index);
      const start = slash === '/' || slash === encode('\\') ? foreignStart(before, slash) : -1;
      const tail = slash + entry + rest;
      const ownTail = tail.replaceAll(slash, encode(isWindowsPath(move.to) ? '\\' : '/'));
      if (start >= 0)
        yield { start: index - before.length + start, end: end + tail.length, text: encode(move.to) + ownTail };
      else if (project !== nameOf(move.to)) yield { start: index, end, text: nameOf(move.to) };
    }
  }

  /** In the bytes of JSON, read as Latin-1. */
  inJson(bytes: string): Generator<Patch> {
    return this.#patchesIn(bytes, asJsonBytes);
  }

  /** In the bytes of plain text, read as Latin-1. */
  inText(bytes: string): Generator<Patch> {
    return this.#patchesIn(bytes, asBytes);
  }

  readonly rewrite = (text: string): string => patchedText(text, [...this.#patchesIn(text, String)]);
}
