import fs from 'node:fs';
import path from 'node:path';
import { chunksOf } from '../../session/file/source.ts';
import { INPUT, MIB } from '../../session/limits.ts';
import { Refusal } from '../../session/refusal.ts';
import { OpenFile } from '../../store/open-file.ts';

/** A file in a folder or in a zip. */
export interface Member {
  /** With `/` between its parts. */
  name: string;
  size: number;
  /** The chunks may share one buffer. */
  read(): AsyncIterable<Buffer> | Iterable<Buffer>;
}

export const fileMember = (file: string): Member => ({
  name: file.replaceAll(path.sep, '/'),
  get size() {
    return fs.statSync(file).size;
  },
  *read() {
    const open = new OpenFile(file);
    try {
      yield* chunksOf(open.whole);
    } finally {
      open.close();
    }
  },
});

export async function readWhole(member: Member): Promise<Buffer> {
  if (member.size > INPUT.fileBytes)
    throw new Refusal(`${member.name} is larger than ${INPUT.fileBytes / MIB} MiB, which is cdce's limit`);
  const parts: Buffer[] = [];
  for await (const chunk of member.read()) parts.push(Buffer.from(chunk));
  return Buffer.concat(parts);
}
