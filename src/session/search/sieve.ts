import { mayQuoteUser } from '../text/user-words.ts';
import { bytePattern } from './byte-pattern.ts';
import type { Term } from './query.ts';

/** Whole keys, which nothing that was said can pass for: inside a string their quotes are escaped. */
const MACHINERY = /"(?:tool_use_id":|toolUseID":|signature":|snapshot":|type":"tool_use")/;
const LATER_TEXT_BLOCK = /\}, ?\{ ?"(?:text"|type": ?"text"|citations"|cache_control")/;
const MEDIA_START = /"(?:data|base64)": ?"[\w+/\\]{256}/g;
const LONG_LINE = 16_384;

/** Cut short, or with a second record glued on. */
const isDamaged = (line: string) => !line.trimEnd().endsWith('}') || line.includes('Uuid"', line.indexOf('Uuid"') + 1);

const hasSecondItem = (line: string) => line.includes('},{') || line.includes('}, {');

/** Most of a file is tool traffic, which shows in a line's first words. */
function mayBeSaid(line: string): boolean {
  const machinery = line.search(MACHINERY);
  if (machinery < 0 || isDamaged(line)) return true;
  if (line.startsWith('"tool_use_id', machinery) && mayQuoteUser(line)) return true;
  // The end of "text". An x is rare, and so is quick to look for.
  const text = line.indexOf('xt"');
  return text >= 0 && (text < machinery || (hasSecondItem(line) && LATER_TEXT_BLOCK.test(line)));
}

/** The stretches of a line between its images. */
function withoutMedia(line: string): string[] {
  const stretches: string[] = [];
  let from = 0;
  for (MEDIA_START.lastIndex = 0; line.length > LONG_LINE && MEDIA_START.test(line); MEDIA_START.lastIndex = from) {
    stretches.push(line.slice(from, MEDIA_START.lastIndex));
    from = line.indexOf('"', MEDIA_START.lastIndex) + 1 || line.length;
  }
  return [...stretches, line.slice(from)];
}

/** Tells whether a line, read as Latin-1, is worth parsing. It errs only towards yes. */
export type Sieve = (line: string) => boolean;

export function sieveFor(terms: readonly Term[], tools: boolean): Sieve {
  const patterns = terms.map(bytePattern);
  const mayHoldTerm = (stretch: string) => patterns.some((pattern) => pattern.test(stretch));
  return (line) => (tools || mayBeSaid(line)) && withoutMedia(line).some(mayHoldTerm);
}
