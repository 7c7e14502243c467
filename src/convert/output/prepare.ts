import { assertFitsHeap, COPIES } from '../../session/heap.ts';
import { asArray, isObject } from '../../session/json.ts';
import { Refusal } from '../../session/refusal.ts';
import { describeFailure } from '../../store/failure.ts';
import { type Artifact, replayArtifacts } from '../chat/artifacts.ts';
import { type ChatThread, chooseBranch } from '../chat/branch.ts';
import { deliveriesOf } from '../chat/deliveries.ts';
import { type Project, parseProject } from '../chat/project.ts';
import { type Chat, type FileFinder, projectIdOf } from '../chat/schema.ts';
import { isShell, titleOf } from '../chat/title.ts';
import { fetcherFor } from './payload.ts';
import type { Rendered } from './records.ts';
import { Renderer, type RenderOptions } from './render.ts';
import { Tally } from './tally.ts';
import { countUnread, KNOWN } from './unread.ts';
import { type Upload, uploadsOf } from './uploads.ts';
import { documentsOf, outputsOf, type Work } from './works.ts';

/** A chat's chosen branch, rendered once and ready to be stamped as any session. */
export interface Prepared {
  chat: Chat;
  title: string;
  branch: ChatThread;
  rendered: (Rendered & { uploads: Upload[] })[];
  artifacts: Artifact[];
  outputs: Work[];
  project: Project | undefined;
  /** Where the chat has a project that is not to be had. */
  lostProject: { name: string | undefined; reason: string } | undefined;
  documents: Work[];
  /** What no session will hold. */
  tally: Tally;
}

export interface PrepareOptions extends RenderOptions {
  branch?: string | undefined;
  /** What the chat was parsed from. */
  json?: Uint8Array;
  /** The project that the user named, or that the input holds for this chat. */
  project: Project | undefined;
}

function projectOf(chat: Chat, given: Project | undefined): Pick<Prepared, 'project' | 'lostProject'> {
  const name = chat.project?.name || projectIdOf(chat);
  try {
    const project = given ?? (chat.cdce_project ? parseProject(chat.cdce_project) : undefined);
    const reason =
      'its instructions and documents are not in the input; `cdce grab` fetches them, if claude.ai gives them';
    return { project, lostProject: name && !project ? { name, reason } : undefined };
  } catch (error) {
    return { project: undefined, lostProject: { name, reason: describeFailure(error) } };
  }
}

/** What a line of the session to be takes of the heap in the course of an import, and each further block in it. */
const HEAP_BYTES = { line: 4400, block: 1000 };

function assertRoom({ messages }: Chat, { keepTools, json = new Uint8Array() }: PrepareOptions) {
  const blocks = messages.reduce((sum, { content }) => sum + Math.max(0, content.length - 1), 0);
  const bytes = messages.length * HEAP_BYTES.line + blocks * HEAP_BYTES[keepTools ? 'line' : 'block'];
  assertFitsHeap('the conversation', json, COPIES.held, bytes);
}

export async function prepare(chat: Chat, find: FileFinder, options: PrepareOptions): Promise<Prepared> {
  assertRoom(chat, options);
  if (isShell(chat)) throw new Refusal('the chat has no messages; a deleted chat stays in an export as such a shell');
  const branch = chooseBranch(chat, options.branch);
  const [tally, fetch, deliveries] = [new Tally(), fetcherFor(chat, find), deliveriesOf(branch.messages)];
  const renderer = new Renderer(options, tally);
  const delivered = new Set(deliveries.map(({ uuid }) => uuid));
  const rendered: Prepared['rendered'] = [];
  for (const message of branch.messages) {
    for (const attachment of message.attachments) countUnread(attachment, KNOWN.attachment, tally);
    for (const file of message.files) countUnread(file, KNOWN.file, tally);
    rendered.push({ message, parts: renderer.render(message), uploads: await uploadsOf(message, fetch, delivered) });
  }
  countUnread(chat.fields, KNOWN.chat, tally);
  tally.leave('message', 'not on the chosen branch', undefined, branch.elsewhere);

  const { project, lostProject } = projectOf(chat, options.project);
  if (project) countUnread(project.fields, KNOWN.project, tally);
  for (const document of asArray(project?.fields.docs).filter(isObject)) countUnread(document, KNOWN.document, tally);
  for (const file of asArray(project?.fields.files).filter(isObject)) countUnread(file, KNOWN.file, tally);
  if (project?.isPartial) tally.leave('project document list', 'it could not be fetched', project.name);

  const artifacts = replayArtifacts(branch.messages);
  const outputs = await outputsOf(chat, branch.messages, artifacts, deliveries, fetch);
  const documents = project ? await documentsOf(project, fetch) : [];
  return { chat, title: titleOf(chat), branch, rendered, artifacts, outputs, project, lostProject, documents, tally };
}
