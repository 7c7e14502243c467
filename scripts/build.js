import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import v8 from 'node:v8';
import { build } from 'rolldown';

const root = path.join(import.meta.dirname, '..');
const dist = path.join(root, 'dist');
const { version } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));

const STUBS = {
  // Under CI=true ink draws nothing until it exits, and cdce shows screens only on a terminal.
  'is-in-ci': 'module.exports = false;',
};
/** Few runs use these, and each takes milliseconds to load. */
const LAZY_BUILTINS = /^(node:)?crypto$|^assert$|^node:(zlib|v8|worker_threads)$/;
const lazily = (id) => `module.exports = Object.create(new Proxy({}, { get: (_, key) => require('${id}')[key] }));`;

const standIns = {
  name: 'stand-ins',
  resolveId(id, _, { kind }) {
    if (id === 'yoga-layout') return path.join(root, 'src/ui/yoga.ts');
    return Object.hasOwn(STUBS, id) || (kind === 'import-statement' && LAZY_BUILTINS.test(id)) ? `\0${id}.cjs` : null;
  },
  load: (id) => (/^\0.*\.cjs$/.test(id) ? (STUBS[id.slice(1, -4)] ?? lazily(id.slice(1, -4))) : null),
  // ink awaits its developer tools at the top level, which CommonJS cannot do.
  transform: (code, id) =>
    /ink.build.reconciler\.js$/.test(id) ? code.replaceAll('isDev()', 'false').replaceAll('await ', '') : null,
};

/** Each file costs the loader time, so the code comes in few chunks. A group takes along what it imports. */
const GROUPS = [
  {
    name: 'read',
    priority: 5,
    test: /src.(commands.(doctor|optimising)|operations.diagnose|report.terminal|store.pending)\.ts/,
  },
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

/** Compiles every function of the chunks, for `bin.ts`. */
async function storeBytecode(chunks) {
  const { bytecodeFileOf, compileChunk } = createRequire(import.meta.url)('../dist/bytecode.js');
  for (const file of chunks.map(({ fileName }) => path.join(dist, fileName))) {
    v8.setFlagsFromString('--no-lazy');
    const script = compileChunk(file);
    // V8 takes bytecode only under the flags that it was stored with.
    v8.setFlagsFromString('--lazy');
    fs.writeFileSync(bytecodeFileOf(file), script.createCachedData());
  }
}

const define = { VERSION: JSON.stringify(version), 'process.env.NODE_ENV': '"production"' };
const shared = { cwd: root, platform: 'node', transform: { define } };
// Node starts CommonJS sooner, and only its bytecode can be stored.
const format = { format: 'cjs', strict: true, minify: !process.argv.includes('--readable') };

/** One small file that starts by itself. */
const program = (input, file, { plugins, starts } = {}) =>
  build({
    ...shared,
    transform: { define: { ...define, ENTRY: JSON.stringify(starts ?? '') } },
    input,
    plugins,
    output: { ...format, file: path.join(dist, file), banner: '#!/usr/bin/env node' },
  });

// It is required in the middle of masking a title, where no `import()` can be awaited, and would join the first chunk.
const PRESET = '@secretlint/secretlint-rule-preset-recommend';
const presetApart = {
  name: 'preset',
  resolveId: (id) => (id === PRESET ? { id: './preset.js', external: true } : null),
};

fs.rmSync(dist, { recursive: true, force: true });
const { output } = await build({
  ...shared,
  input: {
    main: 'src/cli.ts',
    index: 'src/index.ts',
    helper: 'src/helper.ts',
    attend: 'src/guard/attend.ts',
    watcher: 'src/guard/watcher.ts',
    bytecode: 'src/commands/bytecode.ts',
  },
  external: ['sharp'],
  plugins: [standIns, presetApart],
  // pdf-lib remarks on the console on odd PDFs.
  treeshake: { manualPureFunctions: ['console.warn'] },
  output: {
    ...format,
    dir: dist,
    dynamicImportInCjs: false,
    codeSplitting: { groups: GROUPS },
    chunkFileNames: 'chunks/[name]-[hash].js',
  },
});
const preset = await build({
  ...shared,
  input: PRESET,
  output: { ...format, file: path.join(dist, 'chunks/preset.js') },
});
fs.writeFileSync(path.join(dist, 'package.json'), '{ "type": "commonjs" }\n');
await program('src/bin.ts', 'cli.js', { starts: 'main.js' });
await program('src/bin.ts', 'helper.cjs', { starts: 'helper.js' });
// The client waits for the hook at every prompt, so it loads the rest only where it has work to do.
await program('src/guard/hook.ts', 'hook.cjs', {
  plugins: [
    { name: 'attend', resolveId: (id) => (id === './attend.ts' ? { id: './attend.js', external: true } : null) },
  ],
});
await storeBytecode(
  output.filter(
    ({ name }) => name === 'main' || name.startsWith('rolldown') || GROUPS.some((group) => group.name === name),
  ),
);
for (const bin of ['cli.js', 'hook.cjs']) fs.chmodSync(path.join(dist, bin), 0o755);
writeLicences([...output, ...preset.output]);
const tsc = path.join(root, 'node_modules/typescript/bin/tsc');
execFileSync(process.execPath, [tsc, '--declaration', '--emitDeclarationOnly', '--noCheck', '--outDir', 'dist/types'], {
  cwd: root,
  stdio: 'inherit',
});
