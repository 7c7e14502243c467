import { once } from 'node:events';
import { startRelay } from '../grab/relay.ts';
import { inert } from '../report/inert.ts';
import { complain, print, tell } from '../report/terminal.ts';
import { size } from '../session/text/words.ts';
import type { Args, ExitStatus } from './definitions.ts';

export const interrupted = () => Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));

export async function run({ dir, port }: Args<'relay'>): Promise<ExitStatus> {
  const relay = await startRelay({
    dir,
    port,
    onSaved: (name, bytes) => print([`saved ${inert(name)} (${size(bytes)})`]),
    onRefused: complain,
  });
  tell(`Listening on ${relay.url} for uploads from https://claude.ai, to save in ${inert(dir)}. Ctrl-C stops it.`);
  await interrupted();
  await relay.close();
  return 0;
}
