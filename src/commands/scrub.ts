import { scrub } from '../operations/scrub/scrub.ts';
import { namer } from '../report/commands.ts';
import { toJson } from '../report/json.ts';
import { scrubReport } from '../report/scrub.ts';
import { print, tell } from '../report/terminal.ts';
import { Refusal } from '../session/refusal.ts';
import { defaultConfigDir } from '../store/layout.ts';
import type { Args, ExitStatus } from './definitions.ts';
import { STREAM } from './streams.ts';

async function textsFromStdin(): Promise<string[]> {
  if (process.stdin.isTTY) tell('Type the texts to erase, one a line, and end with Ctrl-D (on Windows, Ctrl-Z).');
  const bytes = Buffer.concat(await process.stdin.toArray());
  // PowerShell 5 saves text as UTF-16.
  const lines = bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8').split('\n');
  const texts = lines.map((line) => line.trim()).filter(Boolean);
  if (!texts.length) throw new Refusal('`--text -` reads the texts to erase from stdin, which held none');
  return texts;
}

export async function run({ targets = [], all, text = [], dryRun, json }: Args<'scrub'>): Promise<ExitStatus> {
  const configDir = defaultConfigDir();
  const texts = [...text.filter((one) => one !== STREAM), ...(text.includes(STREAM) ? await textsFromStdin() : [])];
  const result = await scrub(targets, { all, text: texts, dryRun, configDir });
  print(json ? [toJson(result)] : scrubReport(result, namer(configDir)));
  return result.remaining.length || result.unread.length ? 1 : 0;
}
