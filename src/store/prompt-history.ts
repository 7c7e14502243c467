import fs from 'node:fs';
import path from 'node:path';
import { chunksOf, type Range } from '../session/file/source.ts';
import { OpenFile } from './open-file.ts';
import { rewriteShared, type SharedOptions } from './shared-file.ts';

/** The prompts of all projects, one JSON line each, which the client offers on the up arrow. */
export const promptHistoryFile = (configDir: string) => path.join(configDir, 'history.jsonl');

/** Each line's bytes, with its line end. They are the caller's to keep. */
function* linesIn(range: Range): Generator<Buffer> {
  let begun: Buffer[] = [];
  for (const shared of chunksOf(range)) {
    const chunk = Buffer.from(shared);
    let start = 0;
    for (let end = chunk.indexOf(10) + 1; end; start = end, end = chunk.indexOf(10, end) + 1) {
      yield begun.length ? Buffer.concat([...begun, chunk.subarray(0, end)]) : chunk.subarray(start, end);
      begun = [];
    }
    if (start < chunk.length) begun.push(chunk.subarray(start));
  }
  if (begun.length) yield Buffer.concat(begun);
}

/** The lines of the prompt history, with their line ends; none where there is no such file. */
export function* promptLines(file: string): Generator<Buffer> {
  if (!fs.existsSync(file)) return;
  const open = new OpenFile(file);
  try {
    yield* linesIn(open.whole);
  } finally {
    open.close();
  }
}

/** Returns a line's new bytes, line end included, or nothing to leave it byte for byte. */
export type PromptChange = (line: Buffer, index: number) => Buffer | undefined;

const BATCH_LINES = 1000;

/**
 * Rewrites lines of the prompt history while clients may be appending to it, and makes no backup. Where one of them
 * replaces the file meanwhile, `change` starts again from index 0.
 */
export function rewritePrompts(file: string, change: PromptChange, options: SharedOptions = {}): Promise<void> {
  function* rewritten(old: OpenFile) {
    const batch: Buffer[] = [];
    let index = 0;
    for (const line of linesIn(old.whole))
      if (batch.push(change(line, index++) ?? line) === BATCH_LINES) yield Buffer.concat(batch.splice(0));
    yield Buffer.concat(batch);
  }
  return rewriteShared(file, rewritten, { ...options, isAppendOnly: true });
}

export const sessionOfPrompt = (line: string) => /"sessionId":\s?"([^"]*)"/.exec(line)?.[1] ?? '';

/** The files in which the client keeps the long pastes of prompts, each with the id of its prompt's session. */
export function* pastesOf(configDir: string): Generator<[file: string, session: string]> {
  for (const bytes of promptLines(promptHistoryFile(configDir))) {
    if (!bytes.includes('"contentHash"')) continue;
    const line = bytes.toString('latin1');
    for (const [, hash] of line.matchAll(/(?<!\\)"contentHash":\s?"(\w{1,100})"/g))
      yield [path.join(configDir, 'paste-cache', `${hash}.txt`), sessionOfPrompt(line)];
  }
}
