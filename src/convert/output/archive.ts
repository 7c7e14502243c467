import path from 'node:path';
import { crc32 } from 'node:zlib';
import type { Line } from '../../session/record/line.ts';
import { extensionOf, inspectMedia } from '../../session/record/media.ts';
import { type NamedFile, safeName } from '../../store/inside.ts';
import { transcriptFiles } from '../../store/transcript.ts';
import type { Artifact } from '../chat/artifacts.ts';
import { type Message, present } from '../chat/schema.ts';
import type { Upload } from './files.ts';

export interface Archived {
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

/** A readable copy of a chat, in the layout that `convert` reads. `earlier` is the JSON that the archive holds now. */
export function* archiveFiles(
  { title, original, messages, history, uploads, artifacts }: Archived,
  earlier: Buffer | undefined,
): Generator<NamedFile> {
  const file = (name: string, content: Buffer | string) => ({
    name,
    chunks: [typeof content === 'string' ? Buffer.from(content) : content],
  });
  const unique = uniquePaths();
  if (!earlier || earlier.toString().trim() !== original.toString()) {
    // Everything else here can be made again from the JSON; a version of that may be the only one left.
    if (earlier) yield file(`conversation.${crc32(earlier).toString(16)}.bak`, earlier);
    yield file('conversation.json', original);
  }
  yield* transcriptFiles('transcript.md', title, history);
  for (const { uuid, name, bytes } of uploads) {
    if (!bytes) continue;
    const { type } = inspectMedia(bytes);
    yield file(`files/${safeName(`${uuid ?? name}${type ? `.${extensionOf(type)}` : path.extname(name)}`)}`, bytes);
  }
  for (const { file_name, extracted_content } of messages.flatMap((message) => present(message.attachments))) {
    const name = file_name || 'pasted.txt';
    if (extracted_content)
      yield file(
        unique(['attachments', /\.(pdf|docx?|xlsx?|pptx?|odt|rtf|epub)$/i.test(name) ? `${name}.txt` : name]),
        extracted_content,
      );
  }
  for (const artifact of artifacts) yield file(unique(['artifacts', ...artifactPath(artifact)]), artifact.content);
}
