/** Control characters, line separators, and the marks that reorder text. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what has to be found
export const ACTIVE = /[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const COLOUR_CODE = /\x1b\[[\d;]*m/g;
/** A class alone is scanned several times faster than one behind a lookahead. */
const BESIDES_LAYOUT = new RegExp(`\r\n|${ACTIVE.source.replace('\\x00-', '\\x00-\\x08\\x0b-')}`, 'g');

/** A text of many lines, in which only line feeds and tabs still do anything. */
export const withoutControls = (text: string) =>
  text.replace(BESIDES_LAYOUT, (found) => (/\s/.test(found) ? '\n' : '\ufffd')).toWellFormed();

/** A program's output, without the codes that coloured it. */
export const withoutColours = (text: string) => (text.includes('\x1b') ? text.replace(COLOUR_CODE, '') : text);
