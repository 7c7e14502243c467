import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { build } from 'rolldown';

const root = path.join(import.meta.dirname, '..');
const dist = path.join(root, 'dist');
const { version } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));

const STUBS = {
  // ink imports its developer tools only under DEV=true, and they are not installed.
  'react-devtools-core': 'export default {};',
  // Under CI=true ink draws nothing until it exits, and cdce shows screens only on a terminal.
  'is-in-ci': 'export default false;',
};
const stubs = {
  name: 'stubs',
  resolveId: (id) => (Object.hasOwn(STUBS, id) ? `\0${id}` : null),
  load: (id) => (id.startsWith('\0') ? STUBS[id.slice(1)] : null),
};

/** `import` of one of Node's modules runs all of its lazy getters, which load streams, web crypto and more; `require` does not. */
const requiredBuiltins = {
  name: 'required-builtins',
  resolveId: (id, _, { kind }) =>
    kind === 'import-statement' && isBuiltin(id) && !/^(node:)?module$/.test(id)
      ? `\0builtin/${id.replace('node:', '')}.cjs`
      : null,
  load: (id) => (id.startsWith('\0builtin/') ? `module.exports = require('node:${id.slice(9, -4)}');` : null),
};

/** Each file costs the loader time, so the code comes in few chunks. A group takes along what it imports. */
const GROUPS = [
  { name: 'read', priority: 5, test: /src.(commands.doctor|operations.diagnose|report.terminal|store.pending)\.ts/ },
  {
    name: 'rows',
    priority: 4,
    test: /src.(report.columns|store.scope|session.search.sieve|session.text.flattened)\.ts/,
  },
  { name: 'write', priority: 3, test: /src.commands.(fix|strip-thinking|trim|undo|move)\.ts/ },
  { name: 'markdown', priority: 2, test: /src.store.transcript\.ts/ },
  { name: 'convert', priority: 1, test: /src.(commands.convert|operations.import|convert.(?!input.zip))/ },
];

/** The bundle holds other people's code, and has to carry their licences. */
function writeLicences(chunks) {
  const ids = chunks.flatMap((chunk) => chunk.moduleIds ?? []);
  const folders = new Set(ids.flatMap((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} (${license})\n\n${file ? fs.readFileSync(path.join(folder, file), 'utf8') : ''}`;
  });
  fs.writeFileSync(path.join(dist, 'THIRD-PARTY-LICENSES.txt'), notices.join('\n\n'));
}

fs.rmSync(dist, { recursive: true, force: true });
const { output } = await build({
  cwd: root,
  input: { cli: 'src/cli.ts', index: 'src/index.ts', attend: 'src/guard/attend.ts', watcher: 'src/guard/watcher.ts' },
  platform: 'node',
  external: ['sharp'],
  plugins: [requiredBuiltins, stubs],
  // pdf-lib remarks on the console on odd PDFs.
  treeshake: { manualPureFunctions: ['console.warn'] },
  transform: { define: { VERSION: JSON.stringify(version), 'process.env.NODE_ENV': '"production"' } },
  output: {
    dir: dist,
    format: 'esm',
    minify: !process.argv.includes('--readable'),
    codeSplitting: { groups: GROUPS },
    chunkFileNames: 'chunks/[name]-[hash].js',
    banner: (chunk) => (chunk.name === 'cli' ? '#!/usr/bin/env node' : ''),
  },
});
// The client waits for the hook at every prompt, so it is one small file, and CommonJS, which Node starts sooner.
await build({
  cwd: root,
  input: 'src/guard/hook.ts',
  platform: 'node',
  plugins: [
    { name: 'attend', resolveId: (id) => (id === './attend.ts' ? { id: './attend.js', external: true } : null) },
  ],
  transform: { define: { VERSION: JSON.stringify(version) } },
  output: { file: path.join(dist, 'hook.cjs'), format: 'cjs', minify: true, banner: '#!/usr/bin/env node' },
});
for (const bin of ['cli.js', 'hook.cjs']) fs.chmodSync(path.join(dist, bin), 0o755);
writeLicences(output);
const tsc = path.join(root, 'node_modules/typescript/bin/tsc');
execFileSync(process.execPath, [tsc, '--declaration', '--emitDeclarationOnly', '--noCheck', '--outDir', 'dist/types'], {
  cwd: root,
  stdio: 'inherit',
});
