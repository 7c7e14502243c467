// npm run build && node bench/guard.js
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { sessionFile } from './inputs.js';
import { CLI, env, median } from './measure.js';

const RUNS = 21;
const at = (name) => path.join(env.CLAUDE_CONFIG_DIR, name);
const guard = (action) => spawnSync(process.execPath, [CLI, 'guard', action], { env });

function time(program, args, input) {
  const started = performance.now();
  spawnSync(program, args, { env, input });
  return performance.now() - started;
}

const forget = (name) => () => fs.rmSync(at(`cdce/guard/${name}`), { recursive: true, force: true });

/** Name, event, and what to do before each run. */
const JOBS = [
  ['`UserPromptSubmit`', 'UserPromptSubmit'],
  ['`Stop`', 'Stop'],
  ['`SessionStart`', 'SessionStart'],
  ['`SessionStart`, starting the watcher', 'SessionStart', forget('clients')],
  ['`SessionStart`, on a file that the guard has not seen', 'SessionStart', forget('known')],
];

try {
  fs.mkdirSync(at('projects/p'), { recursive: true });
  const file = sessionFile(at('projects/p/session.jsonl'), 'ordinary', 3e6);
  guard('on');
  const { hooks } = JSON.parse(fs.readFileSync(at('settings.json'), 'utf8'));
  console.log('| Hook | Time, ms | Times `node -e 0` |\n| --- | --: | --: |');
  for (const [name, event, prepare] of JOBS) {
    const input = JSON.stringify({ hook_event_name: event, session_id: 'session', transcript_path: file });
    const pairs = Array.from({ length: RUNS }, () => {
      prepare?.();
      // The last watcher is done starting, or has ended.
      spawnSync('/bin/sleep', ['0.2']);
      return [time(process.execPath, ['-e', '0']), time('/bin/sh', ['-c', hooks[event][0].hooks[0].command], input)];
    });
    const ratio = median(pairs.map(([bare, hook]) => hook / bare));
    console.log(`| ${name} | ${Math.round(median(pairs.map(([, hook]) => hook)))} | ${ratio.toFixed(1)} |`);
  }
} finally {
  guard('off');
}
