import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import yazl from 'yazl';
import { projectDir } from '../../src/store/layout.ts';
import { sentContent } from './reader.js';
import { SessionBuilder, tagsIn } from './session-builder.js';

export const ROOT = path.join(import.meta.dirname, '../..');
const CLI = path.join(ROOT, 'dist/cli.js');
export const isPosix = process.platform !== 'win32';
export const fixture = (...parts) => path.join(ROOT, 'fixtures', ...parts);
export const home = (...parts) => path.join(process.env.HOME, ...parts);
export const configDir = () => process.env.CLAUDE_CONFIG_DIR;
export const read = (file) => fs.readFileSync(file, 'utf8');
export const recordsOf = (bytes) =>
  String(bytes)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
export const filesUnder = (folder) =>
  (fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [])
    .filter((name) => !fs.lstatSync(path.join(folder, name)).isDirectory())
    .map((name) => name.replaceAll(path.sep, '/'))
    .sort();

export function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(
    file,
    typeof content === 'string' || ArrayBuffer.isView(content) ? content : JSON.stringify(content),
  );
  return file;
}

export function folder(name) {
  fs.mkdirSync(home(name), { recursive: true });
  return home(name);
}

/** Runs the built command. A stack trace fails any test. */
export function cdce(args, { node = [], cli = CLI, ...options } = {}) {
  const result = spawnSync(process.execPath, [...node, cli, ...args], {
    encoding: 'utf8',
    cwd: home(),
    maxBuffer: 2 ** 28,
    timeout: 100_000,
    ...options,
  });
  if (/^\s+at |unexpected error/m.test(result.stderr)) throw new Error(`cdce crashed: ${result.stderr}`);
  return result;
}

export const cdceJson = (args, options) => JSON.parse(cdce([...args, '--json'], options).stdout);

/** Starts the built command, to be watched while it runs. */
export function start(args) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd: home() });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].on('data', (chunk) => Object.assign(output, { [name]: output[name] + chunk }));
  return { child, output, status: once(child, 'close').then(([status]) => status) };
}

export function session(seed, writeLines, stamp) {
  const s = new SessionBuilder(seed, stamp);
  writeLines(s);
  return s;
}

/** Three turns, with the chain cut before the last. */
export const brokenSession = (seed = 'broken', title = 'Broken timer') =>
  session(seed, (s) => {
    s.meta('custom-title', { customTitle: title });
    s.toolTurn();
    s.turn();
    s.turn()[0].parentUuid = s.newId();
  });

/** Files a session in the scratch config folder. */
export const install = ({ id, bytes }, cwd = home('project')) =>
  write(path.join(projectDir(configDir(), cwd), `${id}.jsonl`), bytes);

export { sentContent };
export const sentTags = (bytes) => tagsIn(sentContent(bytes));

export function fixturesIn(kind) {
  return filesUnder(fixture(kind))
    .filter((name) => name.endsWith('expected.json'))
    .map((name) => {
      const at = fixture(kind, path.dirname(name));
      return {
        name: path.posix.dirname(name),
        bytes: fs.readFileSync(path.join(at, 'session.jsonl')),
        repaired: fs.readFileSync(
          path.join(at, fs.existsSync(path.join(at, 'repaired.jsonl')) ? 'repaired.jsonl' : 'session.jsonl'),
        ),
        ...JSON.parse(read(fixture(kind, name))),
      };
    });
}

export async function zipOf(entries, options) {
  const zip = new yazl.ZipFile();
  for (const [name, content] of Object.entries(entries))
    zip.addBuffer(Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content)), name, options);
  zip.end();
  return Buffer.concat(await zip.outputStream.toArray());
}
