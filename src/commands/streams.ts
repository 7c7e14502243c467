import type { Input } from '../operations/input.ts';
import { print, tell } from '../report/terminal.ts';
import { readRange } from '../session/file/source.ts';
import { Refusal } from '../session/refusal.ts';
import { withFile } from '../store/open-file.ts';
import { needsFile } from '../store/targets.ts';

/** In place of a file's name, it means stdin or stdout. */
export const STREAM = '-';

/** What an operation reads for a file's name. Given bytes, it returns bytes and writes nothing, as stdout needs. */
export async function inputOf(file: string, asBytes = false): Promise<Input> {
  if (file !== STREAM) return asBytes ? withFile(file, (open) => readRange(open.whole)) : file;
  if (process.stdin.isTTY) throw new Refusal('`-` reads a session from stdin, but nothing is piped in');
  return Buffer.concat(await process.stdin.toArray());
}

/** Where a session goes to stdout, the report on it goes to stderr. */
export const reporterFor = (out: string | undefined) =>
  out === STREAM ? (lines: readonly string[]) => tell(lines.join('\n')) : print;

export function refuseSharedStdout({ out, json }: { out?: string | undefined; json?: boolean | undefined }): void {
  if (out === STREAM && json)
    throw new Refusal('the session and the --json report cannot both go to stdout; give --out FILE');
}

/** For a command that writes beside its session. */
export function fileOf(input: Input): string {
  if (typeof input !== 'string') throw needsFile();
  return input;
}
