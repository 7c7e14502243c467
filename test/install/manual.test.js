import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { chatOf } from '../support/chat-builder.js';
import { configDir, filesUnder, folder, home, install, read, session, write, zipOf } from '../support/harness.js';
import { media, png, text, uuid } from '../support/session-builder.js';
import { installGlobally } from './install.js';

const ID = '4f2a9c1e-0000-4000-a000-000000000000';
const IN_BLOCKS = /^```(?:sh|console|yaml)\n(.*?)^```/gms;

/** The commands in a page's code blocks and code spans. A command's bare name is only a mention. */
function commandsIn(page) {
  const lines = [...page.matchAll(IN_BLOCKS)].flatMap(([, block]) => block.split('\n'));
  const spans = [...page.replace(/^```.*?^```/gms, '').matchAll(/`(?:! )?(cdce [^`]*)`/g)].map(([, span]) => span);
  return [
    ...lines.flatMap((line) => /^(?:\$ | *- run: )?(cdce .*?)(?: +#.*)?$/.exec(line)?.[1] ?? []),
    ...spans.filter((span) => !/^cdce (convert|move|strip-thinking|trim|undo|fix|scrub)$/.test(span)),
  ].map((command) => command.replace(/\s+/g, ' '));
}

/** Lays out all that the manual speaks of, and returns what stands for each placeholder. */
async function layOut(installed, isBroken) {
  for (const name of ['work', 'new', configDir()])
    fs.rmSync(path.resolve(home(), name), { recursive: true, force: true });
  const cwd = folder('work');
  const s = session(
    'manual',
    (s) => {
      s.meta('custom-title', { customTitle: 'its title' });
      s.ask([media(png(8, 8)), text('Why does the timer skip Mondays?')]);
      s.reply();
      s.rewound();
      for (let turn = 0; turn < 20; turn++) s.toolTurn({}, { content: 'bed of beans '.repeat(2000) });
      if (isBroken) s.turn()[0].parentUuid = s.newId();
    },
    { cwd, sessionId: ID },
  );
  s.id = ID;
  install(s, cwd);
  const abroad = session('abroad', (s) => s.turn(), { cwd: 'C:\\Users\\me\\shed' });
  write(path.join(configDir(), 'projects/C--Users-me-shed', `${abroad.id}.jsonl`), abroad.bytes);
  fs.cpSync(path.join(installed, 'examples'), home('work/examples'), { recursive: true });
  fs.cpSync(path.join(installed, 'examples/conversation.json'), home('work/conversation.json'));
  write(home('work/fixtures/sound.jsonl'), abroad.bytes);
  const projects = [{ uuid: uuid('project'), name: 'Allotment', prompt_template: 'Be brief.', docs: [] }];
  const chats = [chatOf('A late frost', ['Will it harm the beans?', 'Yes.'])];
  write(home('work/export.zip'), await zipOf({ 'conversations.json': chats, 'projects.json': projects }));
  return [
    [/^cdce explain ID/, 'cdce explain parent-chain'],
    [/--leaf ID/, `--leaf ${s.lines[4].uuid}`],
    [/\[?\b(TARGET|SESSION|ID)\b…?\]?|"words of the title"/, '4f2a9c1e'],
    [/"(THE ERROR|the message)"/, '"Prompt is too long"'],
    [/\bWORDS?\b…?/, 'timer'],
    [/\bOLD\w*/, cwd],
    [/\b(NEW\w*|DIR|PROJECT)\b/, folder('new')],
    [/\bINPUT…/, 'conversation.json'],
    [/\bFILE\b/, 'copy.jsonl'],
    [/\bLINE\b/, '2'],
    [/\bCOMMAND\b/, 'fix'],
    [/^cdce (grab|relay).*/, '$& --port 0'],
    [/^cdce undo (?!--list)/, 'cdce fix 4f2a9c1e && $&'],
  ];
}

/** Runs a line in the shell. A server is stopped once it listens. */
async function run(line) {
  const PATH = [home('global/bin'), process.env.PATH].join(path.delimiter);
  const env = { ...process.env, PATH, CLAUDE_CODE_SESSION_ID: line.includes('current') ? ID : '' };
  const child = spawn('sh', ['-c', line.replace(/^cdce (grab|relay)/, 'exec $&')], { cwd: home('work'), env });
  let [said, hasListened] = ['', false];
  child.stdin.on('error', () => {}).end('Mondays\n');
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => {
      said += chunk;
      if (/^cdce (grab|relay)/.test(line) && /127\.0\.0\.1:\d/.test(said)) hasListened ||= child.kill('SIGKILL');
    });
  const [status] = await once(child, 'close');
  return { isFine: hasListened || status === 0 || (status === 1 && /^cdce doctor/.test(line)), said };
}

test('every command in the manual runs, from a packed install', async () => {
  installGlobally();
  const installed = home('global/lib/node_modules/cdce');
  const pages = filesUnder(installed).filter((name) => /^(README|docs\/.*|skills\/.*)\.md$/.test(name));
  const commands = new Set(pages.flatMap((name) => commandsIn(read(path.join(installed, name)))));
  expect(commands.size).toBeGreaterThan(50);
  const failures = [];
  for (const command of commands) {
    const fillings = await layOut(installed, /^cdce (doctor|fix|undo|anonymize)/.test(command));
    const line = fillings.reduce((filled, [from, to]) => filled.replace(from, to), command);
    const { isFine, said } = await run(line);
    if (!isFine) failures.push(`${line}\n${said}`);
  }
  expect(failures).toEqual([]);
});
