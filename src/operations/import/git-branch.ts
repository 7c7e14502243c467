import fs from 'node:fs';
import path from 'node:path';

function readText(file: string): string | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** Read from `.git` and not by running git, which would take longer than the conversion and obey the repository's config. */
export function currentGitBranch(folder: string): string | undefined {
  const dotGit = path.join(folder, '.git');
  const linked = /^gitdir: (.+)/.exec(readText(dotGit) ?? '')?.[1];
  const head = readText(path.join(linked ? path.resolve(folder, linked.trim()) : dotGit, 'HEAD'));
  if (head) return /^ref: refs\/heads\/(.+)/.exec(head)?.[1]?.trim();
  return path.dirname(folder) === folder ? undefined : currentGitBranch(path.dirname(folder));
}
