import { checkSteps } from '../../checks/plan.ts';
import { type TrimOptions, trimEdit } from '../../edits/trim/trim.ts';
import { revise } from '../../engine/revise.ts';
import type { JsonObject } from '../../session/json.ts';
import { Line } from '../../session/record/line.ts';
import { Refusal } from '../../session/refusal.ts';
import { Session } from '../../session/resume/session.ts';
import { type Artifact, replayArtifacts } from '../chat/artifacts.ts';
import { type ChatThread, chooseBranch } from '../chat/branch.ts';
import type { Chat, FileFinder } from '../chat/schema.ts';
import { isShell, titleOf } from '../chat/title.ts';
import { type Upload, uploadsOf } from './files.ts';
import type { Rendered } from './records.ts';
import { Renderer, type RenderOptions } from './render.ts';
import { Tally } from './tally.ts';

/** A chat's chosen branch, ready to be stamped as any session. */
export interface Prepared {
  chat: Chat;
  title: string;
  branch: ChatThread;
  rendered: Rendered[];
  uploads: Upload[];
  artifacts: Artifact[];
  tally: Tally;
}

export async function prepare(
  chat: Chat,
  find: FileFinder,
  options: RenderOptions & { branch?: string | undefined },
): Promise<Prepared> {
  if (isShell(chat)) throw new Refusal('the chat has no messages; a deleted chat stays in an export as such a shell');
  const branch = chooseBranch(chat, options.branch);
  const uploads = await uploadsOf(chat, branch.messages, find);
  const tally = new Tally();
  const renderer = new Renderer(options, tally);
  const rendered = branch.messages
    .map((message) => ({ message, parts: renderer.render(message, uploads.get(message) ?? []) }))
    .filter(({ parts }) => parts.length);
  if (!rendered.length) throw new Refusal('the chosen branch has no messages');
  const artifacts = replayArtifacts(branch.messages);
  Object.assign(tally.carried, { messages: rendered.length, artifacts: artifacts.length });
  return { chat, title: titleOf(chat), branch, rendered, uploads: [...uploads.values()].flat(), artifacts, tally };
}

export interface Built {
  /** The whole chat, before anything was fitted. */
  history: Session;
  session: Session;
  isTrimmed: boolean;
  /** What had to change for the API to take it. */
  adjustments: string[];
}

/** Fits the records to the budget and the API's limits, by the same engine and checks that `trim` and `fix` use. */
export async function fitToLimits(
  records: readonly JsonObject[],
  { artifacts }: Prepared,
  options: TrimOptions,
): Promise<Built> {
  const history = new Session(records.map((record, at) => Line.of(record, at + 1)));
  const trim = trimEdit({ ...options, made: artifacts.map(({ name }) => name) });
  const { session, repaired, remaining } = await revise(history, checkSteps({ ignore: ['picker'] }), [trim]);
  const fault = remaining.find(({ severity }) => severity !== 'note');
  if (fault) throw new Refusal(`the session would not resume (${fault.id}: ${fault.message}), so it was not written`);
  const adjusted = [...repaired.filter(({ id }) => id !== trim.id), ...remaining.filter(({ id }) => id === 'images')];
  const adjustments = [
    ...new Set(adjusted.map(({ message, repair }) => (repair ? `${message}. Repair: ${repair.action}` : message))),
  ];
  return { history, session, isTrimmed: repaired.some(({ id }) => id === trim.id), adjustments };
}
