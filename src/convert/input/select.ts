import type { ChatSummary } from '../../api.ts';
import { Refusal } from '../../session/refusal.ts';
import { holdsAll, termsOf } from '../../session/search/query.ts';
import { sieveFor } from '../../session/search/sieve.ts';
import { count, hasWords, preview } from '../../session/text/words.ts';
import { wordsOf } from '../chat/content.ts';
import { isNamedBy } from '../chat/schema.ts';
import type { Entry } from './inputs.ts';

const MOST_CANDIDATES = 10;

type ChatEntry = Extract<Entry, { kind: 'chat' }>;

export interface Survey {
  /** Newest first, each once. */
  chats: ChatSummary[];
  shells: number;
  failures: Extract<Entry, { kind: 'failure' }>[];
}

const isNewer = (a: ChatSummary, b: ChatSummary | undefined) => !b || (a.updated ?? '') > (b.updated ?? '');

const BY_ID = 3;

/** How well a selector names a chat: by id or address, by its whole title, or in part. Zero is not by either. */
export function closeness({ id, title }: ChatSummary, selector: string): number {
  const wanted = selector.trim().toLowerCase();
  if (isNamedBy(id, wanted)) return BY_ID;
  if (title.toLowerCase() === wanted) return 2;
  return Number((wanted.length >= 4 && id.startsWith(wanted)) || hasWords(title, wanted));
}

/** Below any match of a title. */
const BY_TEXT = 0.5;

/** Tells whether the words were all said in a chat. Only a chat whose bytes may hold them is parsed. */
function textMatcher(selector: string): (entry: ChatEntry) => boolean {
  const terms = termsOf(selector);
  const sieves = terms.map((term) => sieveFor([term], true));
  return ({ raw, summary }) => {
    const bytes = raw.bytes.toString('latin1');
    if (!sieves.every((passes) => passes(bytes))) return false;
    try {
      return holdsAll([summary.title, ...raw.chat.messages.map(wordsOf)].join('\n'), terms);
    } catch {
      // A chat that cannot be read says so when it is converted.
      return false;
    }
  };
}

/** The best matches of one selector so far. Only one chat's bytes are held, since more than one is an error. */
class Choice {
  readonly matches = new Map<string, ChatSummary>();
  entry: ChatEntry | undefined;
  readonly #matching = new Set<string>();
  #best = BY_TEXT;
  readonly #isInText: (entry: ChatEntry) => boolean;

  constructor(
    readonly selector: string,
    readonly listsAll: boolean,
  ) {
    this.#isInText = textMatcher(selector);
  }

  /** An id names one chat. Words list every chat that has them. */
  lists(id: string): boolean {
    return (this.#best === BY_ID ? this.matches : this.#matching).has(id);
  }

  offer(entry: ChatEntry) {
    const { summary } = entry;
    let score = this.selector ? closeness(summary, this.selector) : 1;
    if (!score && (this.listsAll || this.#best === BY_TEXT) && this.#isInText(entry)) score = BY_TEXT;
    if (score) this.#matching.add(summary.id);
    if (score < this.#best) return;
    if (score > this.#best) this.matches.clear();
    this.#best = score;
    if (!isNewer(summary, this.matches.get(summary.id))) return;
    this.matches.set(summary.id, summary);
    this.entry = this.matches.size === 1 ? entry : undefined;
  }
}

/** Reads the input once, since it may be stdin. With no selector, it picks the chat if there is only one. */
export async function survey(
  entries: AsyncIterable<Entry>,
  selectors: readonly string[],
  listsAll = false,
): Promise<Survey & { picks: Choice[] }> {
  const picks = (selectors.length ? selectors : ['']).map((selector) => new Choice(selector, listsAll));
  const all = new Map<string, ChatSummary>();
  const failures: Survey['failures'] = [];
  let shells = 0;
  for await (const entry of entries) {
    if (entry.kind === 'shell') shells++;
    else if (entry.kind === 'failure') failures.push(entry);
    else {
      if (isNewer(entry.summary, all.get(entry.summary.id))) all.set(entry.summary.id, entry.summary);
      for (const pick of picks) pick.offer(entry);
    }
  }
  const chats = [...all.values()].sort((a, b) => Number(isNewer(b, a)) - Number(isNewer(a, b)));
  return { chats, shells, failures, picks };
}

export function noChats({ shells, failures: [failure] }: Omit<Survey, 'chats'>): Refusal {
  if (failure) return new Refusal(`${failure.origin}: ${failure.message}`);
  return new Refusal(
    shells
      ? `the input holds only ${count(shells, 'empty chat')}, with no messages to import`
      : 'the input holds no claude.ai conversation',
  );
}

/** The chat that each selector names. */
export function picked(surveyed: Survey & { picks: Choice[] }): ChatEntry[] {
  // Without a selector, what failed to be read may be the very chat that was meant.
  const isInDoubt = surveyed.failures.length > 0 && surveyed.chats.length === 1 && !surveyed.picks[0]?.selector;
  if (!surveyed.chats.length || isInDoubt) throw noChats(surveyed);
  const entries = surveyed.picks.map(({ selector, matches, entry }) => {
    if (entry) return entry;
    if (!matches.size) {
      const unread = surveyed.failures.map(({ origin, message }) => `${origin}: ${message}`);
      const advice = unread.length ? 'it may be in what could not be read:' : '`cdce convert --list` shows them all';
      throw new Refusal(`no chat matches "${selector}"; ${advice}`, unread.slice(0, MOST_CANDIDATES));
    }
    const rows = [...matches.values()]
      .slice(0, MOST_CANDIDATES)
      .map(({ id, title, updated }) => `${id}  ${updated?.slice(0, 10) ?? ''}  ${preview(title)}`);
    if (matches.size > rows.length)
      rows.push(`and ${matches.size - rows.length} more; \`cdce convert --list\` shows them all`);
    const problem = selector ? `"${selector}" matches ${matches.size} chats` : `the input holds ${matches.size} chats`;
    throw new Refusal(
      `${problem}; choose one by its id with --chat${selector ? '' : ', or take them all with `cdce convert --all`'}:`,
      rows,
    );
  });
  return [...new Set(entries)];
}
