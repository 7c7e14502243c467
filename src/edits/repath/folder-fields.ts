import type { Placing } from '../../session/folders.ts';
import { asObject, asString, type JsonObject, mapStrings, parseRecord, tryParse } from '../../session/json.ts';
import { asBytes, fromBytes } from '../../session/text/bytes.ts';
import type { Patch } from '../../session/text/spans.ts';

/** A field that holds a folder, or the type of a record that holds paths anywhere. None of these is sent. */
const FIELD =
  /"(?:(?:cwd|relocatedCwd)"\s*:\s*("[^"\\\n]*(?:\\.[^"\\\n]*)*")|type"\s*:\s*"(?:worktree-state|file-history-\w+)")/g;

export function lineAround(text: string, at: number): [start: number, end: number] {
  const end = text.indexOf('\n', at);
  return [text.lastIndexOf('\n', at) + 1, end < 0 ? text.length : end];
}

/** How many brackets a stretch of JSON opens and does not close. It starts outside any string. */
function depthOf(text: string, start: number, end: number): number {
  let [depth, isInString] = [0, false];
  for (let at = start; at < end; at++) {
    const character = text[at];
    if (character === '"') isInString = !isInString;
    else if (isInString) at += Number(character === '\\');
    else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
  }
  return depth;
}

function movedRecord(record: JsonObject, placeOf: Placing): JsonObject {
  const { worktreePath = '', originalCwd = '' } = asObject(record.worktreeSession) ?? {};
  // A client that took the new folder for a worktree of its own would offer to remove it.
  if (placeOf(asString(worktreePath) ?? '') && !placeOf(asString(originalCwd) ?? ''))
    return { ...record, worktreeSession: null };
  return mapStrings(record, (text) => placeOf(text) ?? text);
}

/** Finds the fields that say where a session ran, in whole lines read as Latin-1, and those that name the files that it edited. */
export class FolderFields {
  readonly #last = { from: '', to: '' };

  constructor(
    private readonly placeOf: Placing,
    private readonly placeOfEdited = placeOf,
  ) {}

  // A generator function made for each file would keep that file's text alive until the next full garbage collection.
  *patchesIn(bytes: string): Generator<Patch> {
    const { placeOf, placeOfEdited } = this;
    const last = this.#last;
    for (const { 0: found, 1: value, index } of bytes.matchAll(FIELD)) {
      if (value && value !== last.from) {
        const place = placeOf(asString(tryParse(fromBytes(value))) ?? '');
        Object.assign(last, { from: value, to: place ? asBytes(JSON.stringify(place)) : '' });
      }
      if (value && !last.to) continue;
      const [start, end] = lineAround(bytes, index);
      // A tool's input may have a `cwd` too, and that was said. The nearer end of the line tells them apart.
      const depth = index - start < end - index ? depthOf(bytes, start, index) : -depthOf(bytes, index, end);
      if (depth !== 1) continue;
      if (value) {
        yield { start: index + found.length - value.length, end: index + found.length, text: last.to };
        continue;
      }
      const [open, close] = [bytes.indexOf('{', start), bytes.lastIndexOf('}', end) + 1];
      const record = parseRecord(fromBytes(bytes.slice(open, close)));
      const moved =
        record && JSON.stringify(movedRecord(record, found.includes('file-history') ? placeOfEdited : placeOf));
      if (moved && moved !== JSON.stringify(record)) yield { start: open, end: close, text: asBytes(moved) };
    }
  }
}
