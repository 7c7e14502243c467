import { timeOf } from '../../session/record/dates.ts';
import { Refusal } from '../../session/refusal.ts';
import type { Chat, Message } from './schema.ts';

const ROOT_PARENT = '00000000-0000-4000-8000-000000000000';

/** Old exports list messages in any order, and give a prompt and its reply the same time. */
export function inOrder(messages: readonly Message[]): Message[] {
  const byIndex = messages.every((message) => typeof message.index === 'number');
  const keyed = messages.map((message) => ({ message, key: byIndex ? message.index : timeOf(message.created_at) }));
  if (keyed.some(({ key }) => key === undefined)) return [...messages];
  keyed.sort((a, b) => Number(a.key) - Number(b.key));
  for (const [at, reply] of keyed.entries()) {
    const [before, prompt] = [keyed[at - 1], keyed[at + 1]];
    const isSwapped =
      prompt?.message.isHuman && !reply.message.isHuman && prompt.key === reply.key && !before?.message.isHuman;
    if (isSwapped) [keyed[at], keyed[at + 1]] = [prompt, reply];
  }
  return keyed.map(({ message }) => message);
}

/** Each message's parent. Where the link is missing or lost, that is the message before. */
function parentsOf(ordered: readonly Message[]): Map<Message, Message | undefined> {
  const byUuid = new Map(ordered.map((message) => [message.uuid, message]));
  const named = (message: Message | undefined) => byUuid.get(message?.parent_message_uuid ?? '');
  const rootMark = ordered[0]?.parent_message_uuid ?? null;
  const firstLinked = ordered.findIndex(named);
  return new Map(
    ordered.map((message, at) => {
      const mark = message.parent_message_uuid ?? null;
      // An edited first prompt is a second root, marked as the first one is. Before links begin, no mark means nothing.
      const isRoot =
        message.isHuman && firstLinked >= 0 && (mark === ROOT_PARENT || (mark === rootMark && at > firstLinked));
      const parent = named(message);
      return [message, parent && parent !== message ? parent : isRoot ? undefined : ordered[at - 1]];
    }),
  );
}

export interface ChatThread {
  messages: Message[];
  /** How many messages lie on other branches only. */
  elsewhere: number;
  /** The newest of the other branches. */
  others: { id: string; messages: number; lastPrompt: Message | undefined }[];
}

const MOST_OTHERS = 50;

/** The branch that `wanted` lies on; otherwise the one on screen, or in an export the newest. */
export function chooseBranch(chat: Chat, wanted?: string): ChatThread {
  const ordered = inOrder([...new Map(chat.messages.map((message) => [message.uuid, message])).values()]);
  const parents = parentsOf(ordered);
  const pathTo = (leaf: Message | undefined) => {
    const path = new Set<Message>();
    for (let message = leaf; message && !path.has(message); message = parents.get(message)) path.add(message);
    return [...path].reverse();
  };
  const inner = new Set(parents.values());
  const age = (message: Message) => timeOf(message.created_at) ?? 0;
  const leaves = ordered.filter((message) => !inner.has(message)).reverse();
  if (leaves.every(age)) leaves.sort((a, b) => age(b) - age(a));

  let leaf = ordered.find((message) => message.uuid === chat.current_leaf_message_uuid) ?? leaves[0] ?? ordered.at(-1);
  if (wanted) {
    const exact = ordered.filter((message) => message.uuid === wanted);
    const [match, ...more] = exact.length ? exact : ordered.filter((message) => message.uuid.startsWith(wanted));
    if (!match || more.length) {
      throw new Refusal(
        `--branch ${wanted} matches ${match ? 'several messages' : 'no message'}. The branches end at:`,
        leaves.slice(0, MOST_OTHERS).map((end) => end.uuid),
      );
    }
    leaf = leaves.find((end) => pathTo(end).includes(match)) ?? match;
  }
  const others = leaves
    .filter((end) => end !== leaf)
    .slice(0, MOST_OTHERS)
    .map((end) => {
      const path = pathTo(end);
      return { id: end.uuid, messages: path.length, lastPrompt: path.findLast((message) => message.isHuman) };
    });
  const messages = pathTo(leaf);
  return { messages, elsewhere: chat.messages.length - messages.length, others };
}
