// Damages healthy sessions at random, repairs them, and demands the request that the real client made before.
//   SESSIONS=FOLDER takes the sessions there in place of made-up ones. CASES is the number of damages of each kind.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { diagnose, repair } from '../../src/index.ts';
import { crashed, DAMAGE, damaged, dice } from '../support/damage.js';
import { configDir, filesUnder, folder, home, install } from '../support/harness.js';
import { lifelikeSession } from '../support/lifelike.js';
import { uuid } from '../support/session-builder.js';
import { VERSIONS } from './install-clients.js';
import { resume } from './stand-in.js';

const { SESSIONS, CASES = 2, SEED = 0 } = process.env;
const ID = uuid('differential');

const sessions = SESSIONS
  ? filesUnder(SESSIONS)
      .filter((name) => name.endsWith('.jsonl') && !path.basename(name).startsWith('agent-'))
      .map((name) => fs.readFileSync(path.join(SESSIONS, name)))
      .filter((bytes) => bytes.includes('"role":"assistant"'))
  : Array.from({ length: 6 }, (_, seed) => lifelikeSession(seed).bytes);

/** The blocks of the request. The API matches parallel calls and results by id, so their order says nothing. */
async function requestOf(bytes, version) {
  fs.rmSync(configDir(), { recursive: true, force: true });
  const cwd = folder('project');
  install({ id: ID, bytes }, cwd);
  // Near a window of 200k, the first request would otherwise be one for a summary.
  const settings = { ANTHROPIC_MODEL: 'claude-sonnet-4-6[1m]' };
  const [messages] = await resume(version, { id: ID, cwd, settings, home: home(), configDir: configDir() });
  return messages.flatMap(({ role, content }) => {
    const blocks = (typeof content === 'string' ? [{ type: 'text', text: content }] : content)
      .filter(({ type }) => !type.endsWith('thinking'))
      .map(({ cache_control: _, ...block }) =>
        JSON.stringify({ role, ...block }).replaceAll(path.basename(home()), ''),
      );
    const isResult = (block) => block.includes('"tool_use_id":');
    return [...blocks.filter(isResult).sort(), ...blocks.filter((block) => !isResult(block))];
  });
}

const originals = new Map();
async function originalRequest(bytes, version) {
  const key = `${version} ${sessions.indexOf(bytes)}`;
  if (!originals.has(key)) originals.set(key, await requestOf(bytes, version));
  return originals.get(key);
}

const tally = {};
function record(kind, outcome) {
  tally[kind] = { ...tally[kind], [outcome]: (tally[kind]?.[outcome] ?? 0) + 1 };
}
afterAll(() => SESSIONS && console.table(tally));

const seeds = (kind) => Array.from({ length: Number(CASES) }, (_, nth) => `${SEED}/${kind}/${nth}`);

/** A session that this kind of damage changes, and what becomes of it. */
function victim(kind, seed) {
  for (let tries = 0; ; tries++) {
    const bytes = dice(`${seed}/${tries}/session`).pick(sessions);
    const broken = damaged(bytes, [kind], `${seed}/${tries}`);
    if (!broken.equals(bytes)) return { bytes, broken };
  }
}

describe.each(Object.keys(DAMAGE))('%s', (kind) => {
  test.each(seeds(kind))('%s', async (seed) => {
    const { bytes, broken } = victim(kind, seed);
    const output = Buffer.from((await repair(broken)).output);
    const isUndecided = (await diagnose(broken)).findings.some(({ message }) => message.includes('nothing shows'));
    for (const version of output.equals(bytes) ? [] : VERSIONS) {
      const [sent, wanted] = [await requestOf(output, version), await originalRequest(bytes, version)];
      if (isUndecided && sent.join() !== wanted.join()) return void record(kind, 'no evidence, choice offered');
      expect(sent, version).toEqual(wanted);
    }
    record(kind, output.equals(bytes) ? 'the original bytes' : 'the original request');
  });
});

test.each(seeds('crash'))('%s', async (seed) => {
  const { cut, complete } = crashed(dice(`${seed}/session`).pick(sessions), seed);
  const output = Buffer.from((await repair(cut)).output);
  for (const version of VERSIONS) {
    const [sent, wanted] = [await requestOf(output, version), await requestOf(complete, version)];
    // The client closes an open turn with words of its own, and what can be read of the torn line is sent too.
    const said = JSON.stringify(String(complete).replaceAll('\\', ''));
    const isFromFile = (block) => {
      const { text, id, content } = JSON.parse(block);
      const words = JSON.stringify(
        String(id ?? text ?? content?.[0]?.text ?? content)
          .trim()
          .slice(0, 40),
      ).slice(1, -1);
      return !id && said.includes(words.replaceAll('\\', '').replaceAll('"', '\\"'));
    };
    const bare = (block) => block.replaceAll('\\n', '');
    let from = 0;
    const lost = wanted.filter(isFromFile).filter((block) => {
      const at = sent.map(bare).indexOf(bare(block), from);
      from = block.includes('"tool_use_id":') || at < 0 ? from : at;
      return at < 0;
    });
    expect([version, lost, sent.length - wanted.length < 6]).toEqual([version, [], true]);
  }
  record('crash at any byte', 'what was complete');
});
