import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Context, ShowOptions } from '../api.ts';
import { context } from '../operations/context.ts';
import { withTranscript } from '../operations/show.ts';
import { contextRows } from '../report/context.ts';
import { inert } from '../report/inert.ts';
import { toJson } from '../report/json.ts';
import { pour, tell } from '../report/terminal.ts';
import { rendered, UNPAINTED } from '../report/transcript/formats.ts';
import { inBatches } from '../session/file/serialize.ts';
import { Refusal } from '../session/refusal.ts';
import { writeCopy } from '../store/atomic.ts';
import { defaultConfigDir } from '../store/layout.ts';
import { resolveOne } from '../store/targets.ts';
import type { Args, ExitStatus } from './definitions.ts';
import { inputOf, STREAM } from './streams.ts';

const FORMATS: Readonly<Record<string, ShowOptions['format']>> = {
  '.md': 'markdown',
  '.markdown': 'markdown',
  '.html': 'html',
  '.htm': 'html',
  '.json': 'json',
};

function contextText(figures: Context, format: ShowOptions['format'], isForTerminal: boolean): string {
  if (format === 'json') return `${toJson({ context: figures })}\n`;
  if (format && format !== 'text') throw new Refusal(`--context comes as text or JSON, and not as ${format}`);
  const text = `${contextRows(figures).join('\n')}\n`;
  return isForTerminal ? text : stripVTControlCharacters(text);
}

export async function run(args: Args<'show'>): Promise<ExitStatus> {
  const { target, tools, branches, out = STREAM } = args;
  const configDir = defaultConfigDir();
  const format = args.json ? 'json' : (args.format ?? FORMATS[path.extname(out).toLowerCase()]);
  const [file] = resolveOne(target, { configDir, isLenient: true, takesStream: true });
  const look = out === STREAM ? { width: process.stdout.columns } : UNPAINTED;
  const put = (parts: Iterable<string>) =>
    out === STREAM ? pour(inBatches(parts)) : writeCopy(out, inBatches(parts), true);
  const isFolded = !tools && format !== 'html' && format !== 'json';
  const input = await inputOf(file);
  if (args.context) await put([contextText(await context(input, { configDir }), format, out === STREAM)]);
  else
    await withTranscript(input, { configDir, isFolded }, async (transcript) =>
      put(await rendered(transcript, { format, tools, branches, ...look })),
    );
  if (out !== STREAM) tell(`Written to ${inert(out)}`);
  return 0;
}
