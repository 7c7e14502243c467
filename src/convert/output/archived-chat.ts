import { asObject, type JsonObject } from '../../session/json.ts';
import { timeOf } from '../../session/record/dates.ts';
import { extensionIn } from '../../store/inside.ts';
import { type Chat, type ChatFile, type Message, parseChat } from '../chat/schema.ts';
import type { Payload } from './payload.ts';
import type { Prepared } from './prepare.ts';

/** Whether the archive has every message of this chat, and more of them or a later date. */
export function isOlder(chat: Chat, archived: Chat): boolean {
  const [given, held] = [chat, archived].map(({ messages }) => new Set(messages.map(({ uuid }) => uuid)));
  if (!chat.messages.every(({ uuid }) => held?.has(uuid))) return false;
  return given?.size !== held?.size || Number(timeOf(chat.updated_at)) < Number(timeOf(archived.updated_at));
}

const hasFileIds = ({ files }: Message) => files.some((file) => file.file_uuid ?? file.uuid);

/** An account export names a message's files without their ids. Undefined where the archive has no more. */
function messagesWithFileIds(chat: Chat, archived: Chat): JsonObject[] | undefined {
  const listed = new Map(archived.messages.filter(hasFileIds).map(({ uuid, files }) => [uuid, files]));
  const lacks = (message: Message) => listed.has(message.uuid) && !hasFileIds(message);
  if (!chat.messages.some(lacks)) return undefined;
  return chat.messages.map((message) =>
    lacks(message) ? { ...message.fields, files: listed.get(message.uuid), files_v2: undefined } : message.fields,
  );
}

/** The archive's project, under what this input has of the same one. Undefined where the archive adds nothing. */
function projectOf(input: Prepared, { chat, project }: Prepared): unknown {
  if (!chat.cdce_project || !project) return undefined;
  if (!input.project || (input.project.isPartial && input.project.id === project.id)) return chat.cdce_project;
  if (input.chat.cdce_project) return undefined;
  return { ...(input.project.id === project.id && asObject(chat.cdce_project)), ...input.project.fields };
}

export interface Merged {
  /** The input's own, if the archive has nothing to add to its JSON. */
  chat: Chat;
  /** The archive's files that it names, by their keys. */
  files: Map<string, ChatFile>;
  /** By their new paths, those whose keys the input has given to other files. */
  renamed: Map<string, { key: string; payload: Payload }>;
}

/** A chat, with the fetched files and the project that only its archive has. */
export function mergeArchived(input: Prepared, archived: Prepared): Merged {
  const { chat } = input;
  const [files, renamed]: [Merged['files'], Merged['renamed']] = [new Map(), new Map()];
  const uploads = archived.rendered.flatMap((message) => message.uploads).map((each) => ({ ...each, key: each.uuid }));
  for (const { key, payload } of [...uploads, ...archived.documents]) if (key && payload) files.set(key, payload);

  const [saved, fetchedAfter]: [JsonObject, JsonObject] = [{}, {}];
  const [fresh, kept] = [new Set(input.outputs.flatMap(({ key, name }) => (key ? name : []))), new Set<string>()];
  const owners = new Map(Object.entries(chat.cdce_outputs ?? {}).map(([name, key]) => [key, name]));
  for (const { name, key: oldKey, payload } of archived.outputs) {
    if (!oldKey || !payload || fresh.has(name)) continue;
    const key = (owners.get(oldKey) ?? name) === name ? oldKey : `kept-${payload.crc32.toString(16)}`;
    files.set(key, payload);
    if (key !== oldKey) renamed.set(`files/${key}${extensionIn(name)}`, { key, payload });
    // A file's last version comes first.
    if (kept.has(name)) continue;
    kept.add(name);
    if (archived.chat.cdce_outputs?.[name] === oldKey) saved[name] = key;
    const last = archived.chat.cdce_fetched_after?.[name] ?? archived.branch.messages.at(-1)?.uuid;
    if (last !== input.branch.messages.at(-1)?.uuid) fetchedAfter[name] = last;
  }

  const added = Object.entries({
    chat_messages: messagesWithFileIds(chat, archived.chat),
    cdce_outputs: Object.keys(saved).length && { ...chat.cdce_outputs, ...saved },
    cdce_fetched_after: Object.keys(fetchedAfter).length && { ...chat.cdce_fetched_after, ...fetchedAfter },
    cdce_project: projectOf(input, archived),
  }).filter(([, value]) => value);
  return { chat: added.length ? parseChat({ ...chat.fields, ...Object.fromEntries(added) }) : chat, files, renamed };
}
