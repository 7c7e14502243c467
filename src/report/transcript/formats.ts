import { Chalk } from 'chalk';
import type { ShowOptions } from '../../api.ts';
import { Refusal } from '../../session/refusal.ts';
import { markdownOf } from '../../session/transcript/markdown.ts';
import type { Entry, Transcript } from '../../session/transcript/transcript.ts';
import { toJson } from '../json.ts';
import { type TextOptions, textOf } from './text.ts';

/** For text that goes to no terminal. */
export const UNPAINTED = { paint: new Chalk({ level: 0 }) };

function plainEntry(entry: Entry): object {
  if ('content' in entry) return { ...entry, content: Array.from(entry.content, plainEntry) };
  return entry.kind === 'message' ? { ...entry, time: new Date(entry.time), opens: undefined } : entry;
}

function* jsonOf({ title, entries }: Transcript): Generator<string> {
  let separator = '';
  yield '{"entries":[';
  for (const entry of entries) {
    yield separator + toJson(plainEntry(entry));
    separator = ',';
  }
  yield `],"title":${toJson(title)}}\n`;
}

/** A transcript in one of the formats of `show`, piece by piece. */
export async function rendered(transcript: Transcript, options: ShowOptions & TextOptions): Promise<Iterable<string>> {
  if (options.format === 'html') return (await import('./html.ts')).htmlOf(transcript, options);
  if (options.format === 'json') return jsonOf(transcript);
  if (options.format === 'markdown') return markdownOf(transcript, options);
  if (options.format && options.format !== 'text') throw new Refusal('`format` must be text, markdown, html or json');
  return textOf(transcript, options);
}
