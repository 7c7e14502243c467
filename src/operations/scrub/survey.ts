import type { ScrubResult } from '../../api.ts';
import type { Finder } from '../../edits/scrub/finder.ts';
import { type Hit, hitsIn, sightingsIn } from '../../edits/scrub/search.ts';
import type { Secret, Secrets } from '../../edits/scrub/secrets.ts';
import { countNewlines, type Range } from '../../session/file/source.ts';
import { Refusal } from '../../session/refusal.ts';
import { codeOf, describeFailure } from '../../store/failure.ts';
import { stemOf } from '../../store/layout.ts';
import { type OpenFile, withFile } from '../../store/open-file.ts';
import { sessionOfPrompt } from '../../store/prompt-history.ts';
import type { Holding, Holdings } from './holdings.ts';

/** The copies in one file, with those that have to stay marked so. */
export function* hitsOf({ format, isState }: Holding, range: Range, finder: Finder): Generator<Hit> {
  for (const hit of hitsIn(range, format ?? 'text', finder)) {
    hit.isKept ||= !format || (Boolean(isState) && !hit.needle.secret.isDistinct);
    yield hit;
  }
}

/** A file that has to be changed cannot be passed over. One that is gone holds nothing. */
async function reading(holding: Holding, use: (file: OpenFile) => void, unread: ScrubResult['unread'] = []) {
  await withFile(holding.path, use).catch((error) => {
    const failure = describeFailure(error, holding.path);
    if (codeOf(error) === 'ENOENT') return;
    if (holding.role !== 'other') throw new Refusal(`${holding.path}: ${failure}. Nothing was changed`);
    unread.push({ path: holding.path, failure });
  });
}

/** Has the rules look through the targets, their backups, and their prompts in the history. */
export async function discover({ all }: Holdings, secrets: Secrets, targets: readonly string[]): Promise<void> {
  const ids = new Set(targets.map(stemOf));
  const isOfTarget = (line: string) => ids.has(sessionOfPrompt(line));
  // Whatever a program calls a session's id, the paths to that session's files need it.
  const sessionIds = new Set(all.flatMap(({ session }) => (session ? stemOf(session) : [])));
  for (const holding of all) {
    const { format, role, isTargeted } = holding;
    if (!format || !(isTargeted || role === 'history')) continue;
    await reading(holding, (file) => {
      for (const found of sightingsIn(file.whole, format, isTargeted ? undefined : isOfTarget))
        if (!sessionIds.has(found.value)) secrets.addFound(found);
    });
  }
}

/** What one file holds. */
export interface Tally {
  copies: Map<Secret, { count: number; line: number }>;
  /** Copies that the format needs. */
  kept: number;
  /** Of the lines with a copy. */
  uuids: Set<string>;
  otherLinks: number;
}

function tallyOf(hits: Iterable<Hit>, file: OpenFile, { role }: Holding): Tally | undefined {
  const tally: Tally = { copies: new Map(), kept: 0, uuids: new Set(), otherLinks: file.stats.nlink - 1 };
  let [position, line, isTelling] = [0, 1, false];
  for (const { needle, start, isKept, uuid } of hits) {
    // Its first line alone is the same in other keys of its kind.
    isTelling ||= !needle.isShared || role !== 'other';
    const known = tally.copies.get(needle.secret);
    if (isKept) tally.kept++;
    else if (known) known.count++;
    else {
      line += countNewlines({ source: file, start: position, end: start });
      position = start;
      tally.copies.set(needle.secret, { count: 1, line });
    }
    if (uuid && !isKept) tally.uuids.add(uuid);
  }
  return isTelling ? tally : undefined;
}

/** By path, the files that hold a known secret. Forks of the targets, which repeat their lines, join the holdings. */
export async function survey(holdings: Holdings, finder: Finder, unread: ScrubResult['unread']) {
  const tallies = new Map<string, Tally>();
  for (const holding of holdings.all) {
    const count = (file: OpenFile) => {
      // Any file can lie in the config folder, and only the length of a session's lines is bounded.
      const isForeign = holding.role === 'other' && !holding.session;
      const hits = hitsOf(isForeign ? { ...holding, format: 'text' } : holding, file.whole, finder);
      const tally = tallyOf(hits, file, holding);
      if (tally) tallies.set(holding.path, tally);
    };
    await reading(holding, count, unread);
  }
  const uuidsIn = ({ path }: Holding) => [...(tallies.get(path)?.uuids ?? [])];
  const own = new Set(holdings.all.filter(({ isTargeted }) => isTargeted).flatMap(uuidsIn));
  for (const holding of holdings.all)
    if (holding.role === 'other' && holding.session && uuidsIn(holding).some((uuid) => own.has(uuid)))
      holdings.adopt(holding.session, false);
  return tallies;
}
