import fs from 'node:fs';
import { Script } from 'node:vm';

export const bytecodeFileOf = (chunk: string) => `${chunk}.${process.version}-${process.arch}.bin`;

/** A CommonJS chunk of the bundle, as a function of its four variables. */
export const compileChunk = (filename: string, cachedData?: Buffer) =>
  new Script(`(function(exports,require,__filename,__dirname){${fs.readFileSync(filename, 'utf8')}\n})`, {
    filename,
    ...(cachedData && { cachedData }),
  });
