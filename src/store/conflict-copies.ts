import fs from 'node:fs';
import path from 'node:path';
import type { Filing } from '../session/file/filing.ts';
import { scanLines } from '../session/file/scan.ts';
import { bufferSource } from '../session/file/source.ts';
import { INPUT } from '../session/limits.ts';

/** How Syncthing, Dropbox, Nextcloud and claude-sync, then iCloud and Google Drive, then OneDrive name a second version. */
const COPY_NAMES = [
  /^(.+?)(?:\.jsonl)?[ ._-]+\(?(?:[^()]*'s )?(?:sync-)?conflict.*$/i,
  /^([0-9a-f-]{36}) \(?\d+\)?\.jsonl$/,
  /^([0-9a-f-]{36})-[\w-]+\.jsonl$/,
];

function copiesIn(folder: string): Map<string, string[]> {
  const copies = new Map<string, string[]>();
  for (const name of fs.readdirSync(folder).sort()) {
    const stem = COPY_NAMES.map((pattern) => pattern.exec(name)?.[1]).find(Boolean);
    if (stem && name.includes('.jsonl') && !copies.get(`${stem}.jsonl`)?.push(name))
      copies.set(`${stem}.jsonl`, [name]);
  }
  return copies;
}

/** Reads the conflict copies of files. It lists each folder once, so make one for each run. */
export function conflictCopyReader() {
  const folders = new Map<string, Map<string, string[]>>();
  return (file: string): Filing['conflictCopies'] => {
    const folder = path.dirname(file);
    try {
      const copies = folders.get(folder) ?? copiesIn(folder);
      folders.set(folder, copies);
      return (copies.get(path.basename(file)) ?? []).flatMap((name) => {
        const stats = fs.statSync(path.join(folder, name));
        if (!stats.isFile() || stats.size > INPUT.fileBytes) return [];
        const source = bufferSource(fs.readFileSync(path.join(folder, name)));
        return { name, lines: scanLines({ source, start: 0, end: source.size }) };
      });
    } catch {
      // What lies beside a session is no reason to fail on the session.
      return [];
    }
  };
}
