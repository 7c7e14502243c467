import { INPUT } from '../../limits.ts';
import { tooDeep } from '../nesting.ts';
import { ESCAPE, extentOf } from './extent.ts';

const TOKEN = /\s*(?:([{}[\]:,"])|([^\s{}[\]:,"]+))/y;
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const STRING_STOP = /["\\]/g;
/** What follows the quote that really ends a value: the next key, the next item, or the end of the text. */
const AFTER_VALUE = /\s*(?:[\]}][\s\]}]*(?:,\s*(?:["\d[{]|$)|$)|,\s*(?:"[^"\\]*(?:"\s*(?::|$)|$)|[\]}]|$)|$)/y;
/** A string that holds this has run past its end, into the structure. */
const STRUCTURE = /[,{]"[A-Za-z_]+":/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: raw control characters are the fault being repaired
const CONTROLS = /[\x00-\x1f]/g;

export interface Reading {
  /** Valid JSON: what could be read, with all that was open closed. */
  json: string;
  end: number;
  /** The keys that were open where it breaks off, the outermost first. Undefined where it is whole. */
  cutAt: string[] | undefined;
  /** It breaks off inside a string, which `json` holds the start of. */
  isCutInString: boolean;
}

/** A string's content as JSON, and where it ends. A stray quote or backslash, as a hand edit leaves, is text. */
function readString(text: string, from: number, isProse: boolean): { json: string; end: number; isClosed: boolean } {
  let json = '';
  let at = from;
  const done = (end: number, isClosed: boolean, skip = 0) => ({
    json: `"${(json + text.slice(at, end)).replace(CONTROLS, (control) => JSON.stringify(control).slice(1, -1))}"`,
    end: end + skip,
    isClosed,
  });
  STRING_STOP.lastIndex = from;
  for (let stop = STRING_STOP.exec(text); stop; stop = STRING_STOP.exec(text)) {
    const { index } = stop;
    ESCAPE.lastIndex = index;
    AFTER_VALUE.lastIndex = index + 1;
    if (ESCAPE.test(text)) STRING_STOP.lastIndex = ESCAPE.lastIndex;
    else if (stop[0] === '"' && (!isProse || AFTER_VALUE.test(text))) return done(index, true, 1);
    else if (/^\\(u[\da-f]{0,3})?$/i.test(text.slice(index, index + 7)))
      return { ...done(index, false), end: text.length };
    else if (STRUCTURE.exec(text.slice(index - 1, index + 40))?.index === 0) return done(index - 1, false);
    else [json, at] = [`${json}${text.slice(at, index)}\\`, index];
  }
  return done(text.length, false);
}

/** A word where a value belongs. Python writes some in its own way, and a changed byte spoils others. */
const literalOf = (word: string) =>
  NUMBER.test(word) ? word : /^(t...|.rue)$/i.test(word) ? 'true' : /^(f....|.alse)$/i.test(word) ? 'false' : 'null';

/** Reads the object that `text` starts with for as long as it can be read, and closes what is then open. */
export function readLeniently(text: string): Reading {
  const isStrict = extentOf(text, 0).end === text.length;
  const parts: string[] = [];
  const keys: string[] = [];
  const fields = new Set<string>();
  let closers = '';
  let expect: 'value' | 'key' | 'colon' | 'comma' = 'value';
  let safe = { parts: 0, closers };
  let at = 0;
  do {
    TOKEN.lastIndex = at;
    const [, mark, word] = TOKEN.exec(text) ?? [];
    let [token, next] = [mark ?? '', TOKEN.lastIndex];
    if (mark === '"' && (expect === 'key' || expect === 'value')) {
      const string = readString(text, next, !isStrict && expect === 'value' && closers[0] === '}');
      // A field that comes again belongs to the next record.
      const isRepeated = expect === 'key' && closers.length === 1 && fields.size === fields.add(string.json).size;
      if (isRepeated || (!string.isClosed && expect === 'key')) break;
      if (!string.isClosed)
        return {
          json: parts.join('') + string.json + closers,
          end: string.end,
          cutAt: keys.filter(Boolean),
          isCutInString: true,
        };
      [token, next] = [string.json, string.end];
      if (expect === 'key') keys[closers.length - 1] = token.slice(1, -1);
      expect = expect === 'key' ? 'colon' : 'comma';
    } else if (expect === 'value' && (mark === '{' || mark === '[')) {
      if (closers.length === INPUT.nesting) throw tooDeep();
      closers = (mark === '{' ? '}' : ']') + closers;
      expect = mark === '{' ? 'key' : 'value';
    } else if (mark && mark === closers[0] && (expect === 'comma' || /^[{[,]$/.test(parts.at(-1) ?? ''))) {
      if (parts.at(-1) === ',') parts.pop();
      closers = closers.slice(1);
      keys.length = Math.max(0, closers.length - 1);
      expect = 'comma';
    } else if (expect === 'value' && word && word.length < 40 && /^\s*[,\]}]/.test(text.slice(next, next + 80)))
      [token, expect] = [literalOf(word), 'comma'];
    else if (expect === 'colon' && mark === ':') expect = 'value';
    else if (expect === 'comma' && mark === ',') expect = closers[0] === '}' ? 'key' : 'value';
    else break;
    parts.push(token);
    at = next;
    if (expect === 'comma') keys.length = Math.min(keys.length, Math.max(0, closers.length - 1));
    if (expect === 'comma' || mark === '{' || mark === '[') safe = { parts: parts.length, closers };
  } while (closers);
  const json = parts.slice(0, safe.parts).join('') + safe.closers;
  return { json, end: at, cutAt: closers || !json ? keys.filter(Boolean) : undefined, isCutInString: false };
}
