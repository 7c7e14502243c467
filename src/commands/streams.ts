import type { Input } from '../operations/input.ts';
import { Refusal } from '../session/refusal.ts';

/** In place of a file's name, it means stdin or stdout. */
export const STREAM = '-';

/** What an operation reads for a file's name. */
export async function inputOf(file: string): Promise<Input> {
  if (file !== STREAM) return file;
  if (process.stdin.isTTY) throw new Refusal('`-` reads a session from stdin, but nothing is piped in');
  return Buffer.concat(await process.stdin.toArray());
}
