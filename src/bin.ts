// Starts `cli.ts` or `helper.ts` from the bytecode that the build stored, since compiling is a quarter of a short run.
// Node 20 has no such cache of its own. Another version of Node finds no bytecode, and compiles as usual.

import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { bytecodeFileOf, compileChunk } from './commands/bytecode.ts';

declare const ENTRY: string;

const requireOutside = createRequire(import.meta.filename);
const loaded = new Map<string, object>();

function load(file: string): object {
  let exports = loaded.get(file);
  if (exports) return exports;
  exports = {};
  loaded.set(file, exports);
  const [folder, bytecode] = [path.dirname(file), bytecodeFileOf(file)];
  const require = (id: string) => (id.startsWith('.') ? load(path.join(folder, id)) : requireOutside(id));
  const script = compileChunk(file, fs.existsSync(bytecode) ? fs.readFileSync(bytecode) : undefined);
  script.runInThisContext()(exports, require, file, folder);
  return exports;
}

load(path.join(import.meta.dirname, ENTRY));
