import { asString, isObject, type JsonObject, tryParse } from './json.ts';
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

/** The records of the lines that hold `needle`. Only those are decoded, since thousands of files may be listed. */
function* recordsWith(bytes: Buffer, needle: string): Generator<JsonObject> {
  for (let at = bytes.indexOf(needle); at >= 0; ) {
    const end = bytes.indexOf(10, at);
    const record = tryParse(bytes.toString('utf8', bytes.lastIndexOf(10, at) + 1, end < 0 ? undefined : end).trim());
    if (isObject(record)) yield record;
    at = end < 0 ? -1 : bytes.indexOf(needle, end);
  }
}

function firstOf(records: Iterable<JsonObject>, pick: (record: JsonObject) => unknown): string | undefined {
  for (const record of records) {
    const value = asString(pick(record));
    if (value) return value;
  }
  return undefined;
}

export function readLabel(source: Source): Label {
  const window = CLIENT.pickerWindowBytes;
  const isShort = source.size <= 2 * window;
  const head = readRange({ source, start: 0, end: isShort ? source.size : window });
  const ends = isShort ? [head] : [head, readRange({ source, start: source.size - window, end: source.size })];
  const [custom, ai, summary, last] = [...TITLE_FIELDS].map(([type, field]) => {
    const records = ends.flatMap((bytes) => [...recordsWith(bytes, `${field}"`)]).reverse();
    return firstOf(records, (record) => record.type === type && record[field]);
  });
  const first = firstOf(recordsWith(head, 'user"'), typedPrompt);
  const stamped =
    ends.reduce<JsonObject | undefined>(
      (found, bytes) => found ?? recordsWith(bytes, '"cwd"').next().value,
      undefined,
    ) ?? {};
  const titles = [custom, ai, summary, first, last].flatMap((title) => (title ? preview(title, TITLE_LENGTH) : []));
  return { titles, cwd: asString(stamped.cwd), sessionId: asString(stamped.sessionId) };
}
