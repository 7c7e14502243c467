import fs from 'node:fs';
import { Script } from 'node:vm';

export const bytecodeFileOf = (chunk: string) => `${chunk}.${process.version}-${process.arch}.bin`;

/** A CommonJS chunk of the bundle, as a function of its four variables. */
export const compileChunk = (file: string, cachedData?: Buffer) =>
  new Script(`(function(exports,require,__filename,__dirname){${fs.readFileSync(file, 'utf8')}\n})`, {
    // The name is stored with the bytecode, which should not tell where it was built.
    filename: 'cdce',
    ...(cachedData && { cachedData }),
  });
