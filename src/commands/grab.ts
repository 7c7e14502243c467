import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { startRelay } from '../grab/relay.ts';
import { snippetFor } from '../grab/snippet.ts';
import { Destination } from '../operations/import/destination.ts';
import { shellWord } from '../report/inert.ts';
import { complain, print, tell } from '../report/terminal.ts';
import { Refusal } from '../session/refusal.ts';
import { run as convert } from './convert.ts';
import type { Args, ExitStatus } from './definitions.ts';
import { interrupted } from './relay.ts';
import { refuseSharedStdout, STREAM } from './streams.ts';

/** The snippet posts this last. */
const CHAT_FILE = 'conversation.json';

/** Resolves once the chat has arrived in `dir`. */
async function receive(dir: string, { port, json, out }: Args<'grab'>) {
  const arrivals = new EventTarget();
  const relay = await startRelay({
    dir,
    port,
    onSaved: (name) => arrivals.dispatchEvent(new Event(name)),
    onRefused: complain,
  });
  try {
    tell("Open the chat on claude.ai, open the browser's console (F12), and paste this:", '');
    // With --json or `--out -`, stdout is for the result alone.
    (json || out === STREAM ? (lines: string[]) => tell(...lines) : print)([snippetFor(relay.url)]);
    tell(
      '',
      `Waiting on ${relay.url}. If the browser asks to reach your local network, allow it.`,
      'If it saves a download instead, press Ctrl-C and give that file to `cdce convert`.',
    );
    const arrived = new Promise((resolve) => arrivals.addEventListener(CHAT_FILE, () => resolve(true)));
    if ((await Promise.race([arrived, interrupted()])) !== true) throw new Refusal('stopped before a chat arrived');
  } finally {
    await relay.close();
  }
}

export async function run(args: Args<'grab'>): Promise<ExitStatus> {
  // A bad option should fail before the wait, and not after it.
  refuseSharedStdout(args);
  new Destination(args);
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'cdce-grab-'));
  const chat = path.join(dir, CHAT_FILE);
  let status: ExitStatus = 2;
  try {
    await receive(dir, args);
    status = await convert({ ...args, inputs: [chat] });
    return status;
  } finally {
    if (status && fs.existsSync(chat)) tell(`The fetched chat is kept; to try again: cdce convert ${shellWord(chat)}`);
    else fs.rmSync(dir, { recursive: true, force: true });
  }
}
