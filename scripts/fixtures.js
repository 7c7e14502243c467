// Rewrites the session fixtures from their definitions. Each expected.json records what cdce finds, and each
// repaired.jsonl what it writes: the tests hold cdce to them, so review every diff by eye.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { convert, diagnose, repair } from '../dist/index.js';
import { ENDINGS, FAULTS, HEALTHY } from '../test/support/cases/index.js';
import { linesChanged, SessionBuilder, tagsIn, thought } from '../test/support/session-builder.js';

const root = path.join(import.meta.dirname, '..');
const configDir = path.join(os.tmpdir(), 'cdce-fixtures');

for (const kind of ['damaged', 'healthy', 'clean']) fs.rmSync(path.join(root, 'fixtures', kind), { recursive: true });

async function save(folder, bytes, sent) {
  const findings = (await diagnose(bytes, { configDir })).findings.map(({ check, severity, line }) => ({
    check,
    severity,
    line,
  }));
  const { output } = await repair(bytes, { configDir });
  const changedLines = linesChanged(bytes, output);
  fs.mkdirSync(path.join(root, 'fixtures', folder), { recursive: true });
  fs.writeFileSync(path.join(root, 'fixtures', folder, 'session.jsonl'), bytes);
  if (!bytes.equals(output)) fs.writeFileSync(path.join(root, 'fixtures', folder, 'repaired.jsonl'), output);
  fs.writeFileSync(
    path.join(root, 'fixtures', folder, 'expected.json'),
    `${JSON.stringify({ findings, sent, changedLines })}\n`,
  );
}

async function build(folder, write, goesOn) {
  const s = new SessionBuilder(folder);
  s.toolTurn();
  write(s);
  if (goesOn) s.turn();
  await save(folder, s.bytes, s.expected);
}

for (const [cases, goesOn] of [
  [FAULTS, true],
  [ENDINGS, false],
]) {
  for (const [check, byName] of Object.entries(cases)) {
    for (const [name, write] of Object.entries(byName)) await build(`damaged/${check}/${name}`, write, goesOn);
  }
}
for (const [name, write] of Object.entries(HEALTHY)) await build(`healthy/${name}`, write, true);

/** The five invariants, each broken in a file that cdce imported. */
const IN_IMPORTED = {
  'parent-chain': (lines) => Object.assign(lines.at(-2), { parentUuid: null }),
  slug: (lines) => delete lines[2].slug,
  timestamps: (lines) => Object.assign(lines[2], { timestamp: '2099-01-01T00:00:00.000Z' }),
  'tool-result-keys': (lines) => Object.assign(lines[3].message.content[0], { start_timestamp: null }),
  'signed-thinking': (lines) => lines[2].message.content.unshift(thought()),
};
const chat = path.join(root, 'fixtures/chats/full');
for (const [name, flags] of Object.entries({ imported: {}, 'imported-with-tools': { keepTools: true } })) {
  const options = { ...flags, configDir, cwd: '/srv/garden', filesDir: path.join(chat, 'files') };
  const { output } = await convert(fs.readFileSync(path.join(chat, 'conversation.json')), options);
  await save(`clean/${name}`, output, tagsIn(String(output)));
  for (const [check, spoil] of Object.entries(flags.keepTools ? IN_IMPORTED : {})) {
    const lines = String(output)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    spoil(lines);
    await save(
      `damaged/${check}/in-imported`,
      Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join('')),
      tagsIn(lines),
    );
  }
}
