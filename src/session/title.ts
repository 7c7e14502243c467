import { asString, type JsonObject, parseRecord } from './json.ts';
import { CLIENT } from './limits.ts';
import { typedPrompt } from './record.ts';
import { readRange, type Source } from './source.ts';
import { preview } from './words.ts';

/** What the two ends of a file say of its session, which is all that the client's picker reads. */
export interface Label {
  /** Every name that the user may know it by, best first. */
  titles: string[];
  cwd: string | undefined;
  sessionId: string | undefined;
}

export const TITLE_FIELDS: ReadonlyMap<string, string> = new Map([
  ['custom-title', 'customTitle'],
  ['ai-title', 'aiTitle'],
  ['summary', 'summary'],
  ['last-prompt', 'lastPrompt'],
]);
const TITLE_LENGTH = 200;

const CHAIN_LINE = Buffer.from('{"parentUuid"');

/** The records of the lines that `wanted` accepts. Only those are decoded, since thousands of files may be listed. */
function* recordsIn(bytes: Buffer, wanted: (isChainLine: boolean) => boolean): Generator<JsonObject> {
  for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(10, start);
    if (end < 0) end = bytes.length;
    const isChainLine = CHAIN_LINE.every((byte, at) => bytes[start + at] === byte);
    const record = wanted(isChainLine) ? parseRecord(bytes.toString('utf8', start, end).trim()) : undefined;
    if (record) yield record;
  }
}

export function readLabel(source: Source): Label {
  const window = CLIENT.pickerWindowBytes;
  const starts = source.size <= 2 * window ? [0] : [0, source.size - window];
  const found = new Map<unknown, string | undefined>();
  let stamped: JsonObject | undefined;
  let first: string | undefined;
  for (const start of starts) {
    const bytes = readRange({ source, start, end: starts.length > 1 ? start + window : source.size });
    for (const record of recordsIn(bytes, (isChainLine) => !isChainLine || !stamped || (!start && !first))) {
      const field = TITLE_FIELDS.get(String(record.type));
      if (field && record[field]) found.set(record.type, asString(record[field]));
      if (record.cwd) stamped ??= record;
      if (!start) first ??= typedPrompt(record);
    }
  }
  const [custom, ai, summary, last] = [...TITLE_FIELDS.keys()].map((type) => found.get(type));
  const titles = [custom, ai, summary, first, last].flatMap((title) => (title ? preview(title, TITLE_LENGTH) : []));
  return { titles, cwd: asString(stamped?.cwd), sessionId: asString(stamped?.sessionId) };
}
