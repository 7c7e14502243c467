import path from 'node:path';
import { crc32 } from 'node:zlib';
import { asString } from '../../session/json.ts';
import type { Line } from '../../session/record/line.ts';
import { extensionOf, inspectMedia } from '../../session/record/media.ts';
import { extensionIn, type NamedFile, safeName } from '../../store/inside.ts';
import { transcriptFiles } from '../../store/transcript.ts';
import type { Prepared } from './prepare.ts';
import { UniquePaths } from './unique-paths.ts';
import { asTextName, mayBeStale, replayedWork, type Work } from './works.ts';

/** Lists the archive's files that may not be in their last state. */
export const STALE_LIST = 'possibly-stale.txt';

const textFile = (name: string, content: Buffer | string): NamedFile => ({
  name,
  chunks: [typeof content === 'string' ? Buffer.from(content) : content],
});

/** The outputs, and the files that the chat wrote along the way. */
export function archivedWorks({ outputs, artifacts }: Prepared): Work[] {
  const ids = new Set(outputs.map(({ id }) => id));
  return [...outputs, ...artifacts.filter(({ id, isMoved }) => !isMoved && !ids.has(id)).map(replayedWork)];
}

/** A readable copy of a chat, in the layout that `convert` reads. `earlier` is the JSON that the archive holds now. */
export function* archiveFiles(
  prepared: Prepared,
  { original, history, earlier }: { original: Buffer; history: readonly Line[]; earlier: Buffer | undefined },
): Generator<NamedFile> {
  const { title, rendered, project, documents } = prepared;
  const paths = new UniquePaths();
  if (!earlier || earlier.toString().trim() !== original.toString().trim()) {
    // Everything else here can be made again from the JSON; a version of that may be the only one left.
    if (earlier) yield textFile(`conversation.${crc32(earlier).toString(16)}.bak`, earlier);
    yield textFile('conversation.json', original);
  }
  if (project && project.fields !== prepared.chat.cdce_project)
    yield textFile('project.json', JSON.stringify(project.fields));
  yield* transcriptFiles('transcript.md', title, history);
  for (const { uuid, name, payload } of rendered.flatMap(({ uploads }) => uploads)) {
    if (!payload) continue;
    const type = payload.bytes && inspectMedia(payload.bytes).type;
    const file = `${uuid ?? path.posix.parse(name).name}${type ? `.${extensionOf(type)}` : extensionIn(name)}`;
    yield { name: uuid ? `files/${safeName(file)}` : paths.take(['files', file]), chunks: payload.read() };
  }
  for (const { file_name, extracted_content } of rendered.flatMap(({ message }) => message.attachments)) {
    const name = asTextName(asString(file_name) || 'pasted.txt');
    if (extracted_content) yield textFile(paths.take(['attachments', name]), String(extracted_content));
  }
  const stale: string[] = [];
  for (const { what, name, parts, key, state, payload } of [...archivedWorks(prepared), ...documents]) {
    if (!payload) continue;
    const file = paths.take([what === 'project document' ? 'project' : 'artifacts', ...parts]);
    yield { name: file, chunks: payload.read() };
    // Under its id too, which is how `convert` tells a fetched file from a replayed one.
    if (key)
      yield {
        name: key.startsWith('outputs/') ? paths.take(key.split('/')) : `files/${safeName(key + extensionIn(name))}`,
        chunks: payload.read(),
      };
    if (mayBeStale({ state })) stale.push(`${file}\n`);
  }
  if (stale.length)
    yield textFile(
      STALE_LIST,
      `Possibly stale: a shell command may have changed them since they were written or fetched.\n\n${stale.join('')}`,
    );
}
