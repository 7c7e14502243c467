import fs from 'node:fs';
import path from 'node:path';
import { projectDir } from '../../src/store/layout.ts';
import { snapshot } from './crashes.js';
import { configDir, home, install, read, recordsOf, session, write } from './harness.js';
import { media, png, text, thought } from './session-builder.js';

/** All that the client would see. */
export const projects = () => snapshot(path.join(configDir(), 'projects'));

const cutChain = (s) => {
  s.turn();
  s.turn()[0].parentUuid = s.newId();
};

/** A broken session with a broken subagent and stored tool output, filed under the project `old`. */
export function family(seed = 'family', cwd = home('old')) {
  const s = session(seed, () => {}, { cwd });
  const stored = write(path.join(projectDir(configDir(), cwd), s.id, 'tool-results/a.txt'), 'output');
  s.toolTurn({}, { content: `Saved to ${stored}` });
  cutChain(s);
  const file = install(s, cwd);
  const agent = write(
    file.replace('.jsonl', '/subagents/agent-a.jsonl'),
    session(`${seed}/agent`, (a) => [a.ask(stored), a.reply(), cutChain(a)], { isSidechain: true, cwd }).bytes,
  );
  return { s, id: s.id, file, agent };
}

/** Too long for a budget of 2,000 tokens, with an image for its transcript. */
export const wordySession = () =>
  session('wordy', (s) => {
    s.ask([text(s.tag()), media(png(4, 4))]);
    s.reply();
    for (let turn = 0; turn < 6; turn++) [s.ask(`${s.tag()} ${'beans '.repeat(400)}`), s.reply()];
  });

/** Appends a turn with thinking to a file's last link, as a client would. Returns its text. */
export function goOn(file, { tag = 'say-90', model, isSidechain } = {}) {
  const later = session(
    tag,
    (s) => {
      s.tip = recordsOf(read(file)).findLast(({ uuid }) => uuid).uuid;
      s.ask(`${tag}1`);
      s.reply([thought({ thinking: 'Later thought.' }), text(`${tag}2`)], model && { model });
      s.meta('last-prompt', { leafUuid: s.tip });
    },
    { isSidechain: Boolean(isSidechain) },
  );
  for (const line of later.lines) if (line.timestamp) line.timestamp = line.timestamp.replace('2026-03', '2026-04');
  fs.appendFileSync(file, later.bytes);
  return String(later.bytes);
}

/** Enters a session as open in a client that is this process. */
export const openInClient = (sessionId, entry) =>
  write(path.join(configDir(), 'sessions/1.json'), { sessionId, startedAt: Date.now(), pid: process.pid, ...entry });
