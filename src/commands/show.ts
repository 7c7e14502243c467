import path from 'node:path';
import { Chalk } from 'chalk';
import type { ShowOptions } from '../api.ts';
import { withTranscript } from '../operations/show.ts';
import { inert } from '../report/inert.ts';
import { pour, tell } from '../report/terminal.ts';
import { rendered } from '../report/transcript/formats.ts';
import { inBatches } from '../session/file/serialize.ts';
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

export async function run(args: Args<'show'>): Promise<ExitStatus> {
  const { target, tools, branches, out = STREAM } = args;
  const configDir = defaultConfigDir();
  const format = args.json ? 'json' : (args.format ?? FORMATS[path.extname(out).toLowerCase()]);
  const [file] = target === STREAM ? [target] : resolveOne(target, { configDir, isLenient: true });
  const look = out === STREAM ? { width: process.stdout.columns } : { paint: new Chalk({ level: 0 }) };
  await withTranscript(await inputOf(file), { configDir }, async (transcript) => {
    const chunks = inBatches(await rendered(transcript, { format, tools, branches, ...look }));
    await (out === STREAM ? pour(chunks) : writeCopy(out, chunks, true));
  });
  if (out !== STREAM) tell(`Written to ${inert(out)}`);
  return 0;
}
