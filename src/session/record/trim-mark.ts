import { asObject, asString, type JsonObject } from '../json.ts';
import { textOf } from './record.ts';

/** Stored in sessions, on every line that `trim` writes. docs/trimming.md has the format. */
export const TRIM_KEY = 'cdceTrim';

export const trimMarkOf = (record: Readonly<JsonObject>) => asObject(record[TRIM_KEY]);

/** The uuid of the line that this one repeats, whole or shortened. Whoever counts messages counts only that line. */
export const copiedFrom = (record: Readonly<JsonObject>) => asString(trimMarkOf(record)?.of);

/** Opens every text that `trim` puts in the place of something. */
export const STUB_OPENING = '[cdce: ';

/** The path of the full transcript, which a trim's summary gives on a line of its own. */
export const transcriptNamedBy = (summary: Readonly<JsonObject>) =>
  trimMarkOf(summary) && /^.*[\\/]transcript(?:-\w+)?\.md$/m.exec(textOf(summary))?.[0];
