import { isThinking } from '../session/record/api-blocks.ts';
import { Flaw, type Line } from '../session/record/line.ts';
import type { Resume } from '../session/resume/clients.ts';
import type { Session } from '../session/resume/session.ts';
import { isSameMessage, phrasesOf, wordsOf } from '../session/text/substance.ts';
import { accountOf } from './account.ts';

/** A line with words or media in it. */
const speaks = (line: Line) =>
  line.apiError === undefined &&
  line.blocks.some((block) => !isThinking(block) && !(block.type === 'text' && block.blank));

/** Tells whether a line's words are all in some lines, which are read only when asked. */
function holderOf(lines: () => readonly Line[]) {
  let held: { texts: Set<string>; all: string; media: number } | undefined;
  return (line: Line) => {
    const { texts, media } = wordsOf(line);
    if (!texts.length && !media) return true;
    if (!held) {
      const words = lines().map(wordsOf);
      const all = words.flatMap((each) => each.texts);
      held = { texts: new Set(all), all: all.join('\n'), media: words.reduce((sum, each) => sum + each.media, 0) };
    }
    const pool = held;
    if (media > pool.media || !texts.every((text) => pool.texts.has(text) || pool.all.includes(text))) return false;
    pool.media -= media;
    return true;
  };
}

/** Finds what a line has become: itself, its edited form, or the copy that stands for it. */
function successorsIn(lines: readonly Line[]) {
  const byOriginal = new Map(lines.map((line, at) => [line.original, at]));
  let byUuid: Map<unknown, number> | undefined;
  return (line: Line): number | undefined => {
    const own = byOriginal.get(line.original);
    if (own !== undefined || !line.uuid) return own;
    byUuid ??= new Map(lines.map((other, at) => [other.uuid, at]));
    const at = byUuid.get(line.uuid);
    const twin = lines[at ?? -1];
    return twin && isSameMessage(twin.original, line.original) ? at : undefined;
  };
}

/** The messages that one client sent, and now leaves out or sends out of their order. */
function unsentBy(before: Resume, after: Resume, isNamed: (line: Line) => boolean, file: Session): Line[] {
  const placeOf = successorsIn(after.lines);
  const isMoved = holderOf(() => {
    const old = new Set(before.lines);
    return after.lines.filter((line) => !old.has(line));
  });
  let last = -1;
  return before.lines.filter((line) => {
    if (!speaks(line)) return false;
    const at = placeOf(line);
    if (at === undefined) return file.nodeOf(line)?.line.original === line.original || !isMoved(line);
    // The API matches results by id, and the client merges the lines of a reply.
    if (line.hasResult || before.accidental.has(line) || isNamed(line)) return false;
    if (at < last && (!line.messageId || line.messageId !== after.lines[last]?.messageId)) return true;
    last = Math.max(last, at);
    return false;
  });
}

/** The messages whose words have left the file. */
export function erased(before: Session, after: Session): Line[] {
  const gone: Line[] = [];
  const left = new Set(after.lines);
  for (const line of before.lines)
    if (!left.delete(line) && (speaks(line) || line.flaws & Flaw.broken)) gone.push(line);
  if (!gone.length) return gone;
  const added = [...left];
  const placeOf = successorsIn(added);
  const isMoved = holderOf(() => added);
  const isSalvaged = finderOf(after.lines);
  return gone.filter((line) => {
    if (line.flaws & Flaw.broken) return !phrasesOf(line.text).every(isSalvaged);
    const successor = added[placeOf(line) ?? -1] ?? after.nodeOf(line)?.line;
    return !(successor && keepsWords(line, successor)) && !isMoved(line);
  });
}

/** Looks for a phrase in the lines, outwards from where the last one was found: salvage keeps text near its place. */
function finderOf(lines: readonly Line[]) {
  let [at, text] = [0, ''];
  return (phrase: string): boolean => {
    for (let step = 0; !text.includes(phrase); step++) {
      if (step > 2 * lines.length) return false;
      const next = at + (step % 2 ? -1 : 1) * Math.ceil(step / 2);
      text = lines[next]?.text ?? '';
      if (text.includes(phrase)) at = next;
    }
    return true;
  };
}

const keepsWords = (line: Line, successor: Line) =>
  successor.wording === line.wording || holderOf(() => [successor])(line);

export interface Losses {
  /** Named by a change, or sent only by accident and now accounted for. */
  meant: Set<Line>;
  /** Any of these calls the change off. */
  unmeant: Set<Line>;
}

/**
 * Compares two states of a session, as each client would load them. `named` holds the first forms of the lines that
 * the changes between them mean to stop sending. Even those have to end up with a fate.
 */
export function lossesBetween(before: Session, after: Session, named: ReadonlySet<Line>): Losses {
  const losses: Losses = { meant: new Set(), unmeant: new Set() };
  const isNamed = (line: Line) => named.has(line.original);
  const fateless = new Set(accountOf(after).lost.map((line) => line.original));
  const add = (line: Line, isMeant: boolean) => losses[isMeant ? 'meant' : 'unmeant'].add(line.original);

  for (const line of erased(before, after)) add(line, isNamed(line));
  for (const [client, was] of before.resumes.entries()) {
    const now = after.resumes[client] as Resume;
    if (client && was === before.resumes[0] && now === after.resumes[0]) continue;
    for (const line of unsentBy(was, now, isNamed, after))
      add(line, (isNamed(line) || was.accidental.has(line)) && !fateless.has(line.original));
  }
  if (fateless.size) {
    const account = accountOf(before);
    for (const line of before.lines)
      if (fateless.has(line.original) && speaks(line) && account.fateOf(line)) add(line, false);
  }
  return losses;
}
