import type { MatchRole } from '../../api.ts';
import { lineChunks } from '../file/scan.ts';
import { type Source, searchBack } from '../file/source.ts';
import { asString, type JsonObject, parseRecord, valuesIn } from '../json.ts';
import { TITLE_FIELDS } from '../record/record.ts';
import { trimMarkOf } from '../record/trim-mark.ts';
import { maskedValue } from '../secrets/mask.ts';
import { withoutFlattened } from '../text/flattened.ts';
import { type Part, partsOf } from '../transcript/parts.ts';
import { fold, isIn, type Term } from './query.ts';
import { type Sieve, sieveFor } from './sieve.ts';

/** A text that holds some of the terms, with every line that it was copied to. */
export interface Hit {
  role: MatchRole;
  text: string;
  terms: Term[];
  lines: number[];
  score: number;
}

const ROLE_SCORES: Record<MatchRole, number> = { title: 3, user: 2, assistant: 1, tool: 0 };
const NEWLINE = 0x0a;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

function toolText(part: Part): string[] {
  if (part.kind === 'call') return [part.name, ...valuesIn(part.input)];
  return part.kind === 'result' || (part.kind === 'note' && part.label === 'Output')
    ? [part.text.replace(/<system-reminder>[^<]*<\/system-reminder>/g, '')]
    : [];
}

/** What people and the model wrote in a record, by role. What a subagent says is tool traffic to the user. */
function textsOf(record: JsonObject, tools: boolean): [MatchRole, string][] {
  const title =
    record.type === 'last-prompt' ? undefined : asString(record[TITLE_FIELDS.get(String(record.type)) ?? '']);
  if (title) return [['title', title]];
  if (record.isCompactSummary === true || (record.isSidechain === true && !tools)) return [];
  const parts = partsOf(record);
  const role = record.isSidechain === true ? 'tool' : record.type === 'assistant' ? 'assistant' : 'user';
  const spoken = (text: string) => (record.type === 'assistant' ? (withoutFlattened(text) ?? text) : text);
  return [
    [role, parts.flatMap((part) => (part.kind === 'text' ? spoken(part.text) : [])).join('\n')],
    ['tool', tools ? parts.flatMap(toolText).join('\n') : ''],
  ];
}

function standsAlone({ pattern }: Term, folded: string): boolean {
  for (const { 0: match, index } of folded.matchAll(pattern))
    if (!WORD_CHARACTER.test(folded.charAt(index - 1) + folded.charAt(index + match.length))) return true;
  return false;
}

/** Older clients wrote the summaries of other sessions into a new one's file. */
const isOfOtherSession = ({ type, leafUuid }: JsonObject, source: Source) =>
  type === 'summary' &&
  typeof leafUuid === 'string' &&
  ['', ' '].every((space) => searchBack(source, `uuid":${space}"${leafUuid}"`, source.size) < 0);

/** The hits of one file. A text that was written again, as a compaction or a trim does, counts once, and a trim's stubs not at all. */
export class Hits {
  readonly #byText = new Map<string, Hit>();

  constructor(
    readonly search: Search,
    readonly source: Source,
  ) {}

  get all(): Hit[] {
    return [...this.#byText.values()];
  }

  /** All the terms together score highest, then whole words, then a title or a prompt. */
  offer(record: JsonObject, line: number): void {
    for (const [at, [role, text]] of textsOf(record, this.search.tools).entries()) {
      if (!text || this.#byText.get(role + text)?.lines.push(line) || trimMarkOf(record)) continue;
      const folded = fold(text);
      const terms = this.search.terms.filter((term) => isIn(term, folded));
      if (!terms.length || isOfOtherSession(record, this.source)) continue;
      const whole = terms.filter((term) => standsAlone(term, folded));
      const score = 16 * terms.length + (6 * whole.length) / terms.length + ROLE_SCORES[role];
      // An input's keys are not in its text, and may be all that shows a secret.
      const shown = role === 'tool' && record.type === 'assistant' ? textsOf(maskedValue(record), true)[at]?.[1] : text;
      this.#byText.set(role + text, { role, text: shown ?? text, terms, lines: [line], score });
    }
  }
}

/** Calls `visit` with the number and the bytes of each line that passes a sieve, until it returns true. */
function someLine(source: Source, passes: Sieve, visit: (number: number, bytes: Buffer) => boolean): boolean {
  let number = 0;
  for (const [chunk] of lineChunks({ source, start: 0, end: source.size })) {
    for (let start = 0, end = 0; start < chunk.length; start = end + 1) {
      number++;
      end = chunk.indexOf(NEWLINE, start);
      if (end < 0) end = chunk.length;
      if (passes(chunk.toString('latin1', start, end)) && visit(number, chunk.subarray(start, end))) return true;
    }
  }
  return false;
}

/** Looks for terms in sessions. Bytes are sifted first, and only the lines that pass are parsed. */
export class Search {
  readonly #forAny: Sieve;
  readonly #forEach: Sieve[];

  constructor(
    readonly terms: readonly Term[],
    readonly tools = false,
  ) {
    this.#forAny = sieveFor(terms, tools);
    this.#forEach = terms.length > 1 ? terms.map((term) => sieveFor([term], tools)) : [];
  }

  /** A quick no, which spares parsing the lines with a common word where a rare one is missing. */
  mayHoldAll(source: Source): boolean {
    return this.#forEach.every((sieve) => someLine(source, sieve, () => true));
  }

  /** Undefined where a line that may hold a term is broken. */
  hitsIn(source: Source): Hit[] | undefined {
    const hits = new Hits(this, source);
    const isDamaged = someLine(source, this.#forAny, (number, bytes) => {
      const record = parseRecord(bytes.toString().trim());
      if (record?.type) hits.offer(record, number);
      return !record?.type;
    });
    return isDamaged ? undefined : hits.all;
  }
}
