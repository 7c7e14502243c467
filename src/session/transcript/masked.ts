import { masked, maskedValue } from '../secrets/mask.ts';
import type { Part } from './parts.ts';
import type { Entry, Transcript } from './transcript.ts';

function maskedPart<Some extends Part>(part: Some, isFolded: boolean): Some {
  if (part.kind === 'media' || (isFolded && (part.kind === 'result' || part.kind === 'thinking'))) return part;
  if (part.kind !== 'call') return { ...part, text: masked(part.text) };
  return { ...part, input: maskedValue(part.input), result: part.result && maskedPart(part.result, isFolded) };
}

function* maskedEntries(entries: Iterable<Entry>, isFolded: boolean): Generator<Entry> {
  for (const entry of entries) {
    if (entry.kind === 'message') yield { ...entry, parts: entry.parts.map((part) => maskedPart(part, isFolded)) };
    else yield 'content' in entry ? { ...entry, content: maskedEntries(entry.content, isFolded) } : entry;
  }
}

/** With `isFolded`, tool output and thinking are not shown, and are spared the search. */
export const withSecretsMasked = (transcript: Transcript, isFolded = false): Transcript => ({
  ...transcript,
  entries: maskedEntries(transcript.entries, isFolded),
});
