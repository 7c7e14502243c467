import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import type { Line } from '../session/record/line.ts';
import { extensionOf, inspectMedia } from '../session/record/media.ts';
import { ifExists } from '../store/failure.ts';
import { safeName, writeInside } from '../store/inside.ts';
import { writeTranscript } from '../store/transcript.ts';
import type { Artifact } from './artifacts.ts';
import type { Upload } from './files.ts';
import { type Message, present } from './schema.ts';

export interface Archived {
  id: string;
  title: string;
  original: Buffer;
  messages: readonly Message[];
  history: readonly Line[];
  uploads: readonly Upload[];
  artifacts: readonly Artifact[];
}

/** Numbers a path that is taken, also where the file system ignores case or a file and a folder would clash. */
function uniquePaths() {
  const files = new Set<string>();
  const folders = new Set<string>();
  return (parts: string[]) => {
    let taken = '';
    for (const [at, part] of parts.map(safeName).entries()) {
      const isLast = at === parts.length - 1;
      const { name, ext } = path.posix.parse(part);
      const clashes = (candidate: string) =>
        files.has(candidate.toLowerCase()) || (isLast && folders.has(candidate.toLowerCase()));
      let next = path.posix.join(taken, part);
      for (let copy = 2; clashes(next); copy++) next = path.posix.join(taken, `${name}-${copy}${ext}`);
      (isLast ? files : folders).add(next.toLowerCase());
      taken = next;
    }
    return taken;
  };
}

const MOST_FOLDERS = 8;

function artifactPath({ name, isFile, extension }: Artifact): string[] {
  if (!isFile) return [name.toLowerCase().endsWith(`.${extension}`) ? name : `${name}.${extension}`];
  const parts = name.replace(/^\/(mnt\/user-data\/outputs|home\/claude)\//, '').split(/[\\/]/);
  const plain = parts.filter((part) => part.replaceAll('.', '')).slice(-MOST_FOLDERS);
  return plain.length ? plain : ['unnamed'];
}

/** Writes a readable copy of a chat to `root/ID`, in the layout that `convert` reads. Returns that folder. */
export async function writeArchive(
  root: string,
  { id, title, original, messages, history, uploads, artifacts }: Archived,
): Promise<string> {
  const write = (name: string, content: Buffer | string) =>
    writeInside(root, `${id}/${name}`, [typeof content === 'string' ? Buffer.from(content) : content]);
  const unique = uniquePaths();
  const earlier = ifExists(() => fs.readFileSync(path.join(root, id, 'conversation.json')));
  if (!earlier || earlier.toString().trim() !== original.toString()) {
    // Everything else here can be made again from the JSON; a version of that may be the only one left.
    if (earlier) await write(`conversation.${crc32(earlier).toString(16)}.bak`, earlier);
    await write('conversation.json', original);
  }
  await writeTranscript(root, `${id}/transcript.md`, title, history);
  for (const { uuid, name, bytes } of uploads) {
    if (!bytes) continue;
    const { type } = inspectMedia(bytes);
    await write(`files/${safeName(`${uuid ?? name}${type ? `.${extensionOf(type)}` : path.extname(name)}`)}`, bytes);
  }
  for (const { file_name, extracted_content } of messages.flatMap((message) => present(message.attachments))) {
    const name = file_name || 'pasted.txt';
    if (extracted_content)
      await write(
        unique(['attachments', /\.(pdf|docx?|xlsx?|pptx?|odt|rtf|epub)$/i.test(name) ? `${name}.txt` : name]),
        extracted_content,
      );
  }
  for (const artifact of artifacts) await write(unique(['artifacts', ...artifactPath(artifact)]), artifact.content);
  return path.join(root, id);
}
