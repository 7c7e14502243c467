import type { Match } from '../../api.ts';
import { structuralSteps } from '../../checks/plan.ts';
import { accountOf } from '../../engine/account.ts';
import { examine } from '../../engine/revise.ts';
import { loadSession } from '../../session/file/load.ts';
import { readRange, type Source } from '../../session/file/source.ts';
import type { Session } from '../../session/resume/session.ts';
import { type Hit, Hits, type Search } from '../../session/search/hits.ts';
import { snippetOf } from '../../session/search/snippet.ts';
import { withFile } from '../../store/open-file.ts';

const MOST_MATCHES = 20;
/** Where a message stands on several lines, the first of these that one of them has is its fate. */
const FATES = ['sent', 'compacted', 'rewound', 'hidden', 'never sent', 'copy'] as const;

/** How well a session matches. */
export interface Outcome {
  score: number;
  total: number;
  /** Each with all the lines that it stands on. */
  best: { match: Match; lines: number[] }[];
}

/** Broken lines are read as a repair would read them. */
async function hitsInDamaged(source: Source, search: Search): Promise<Hit[]> {
  const { session } = await examine(loadSession(source, true), structuralSteps());
  const hits = new Hits(search, source);
  for (const line of session.lines) if (line.type) hits.offer(line.peek(), line.number);
  return hits.all;
}

/** Undefined unless a session's own file and the given subagents hold every term between them. */
export async function outcomeOf(
  files: readonly string[],
  search: Search,
  most = MOST_MATCHES,
  onFailure?: (file: string, error: unknown) => void,
): Promise<Outcome | undefined> {
  const hits: { hit: Hit; file: string }[] = [];
  const hitsIn = (source: Source) => {
    // The sieve would find nothing in what is no session, where the loader says why.
    if (source.size && readRange({ source, start: 0, end: 2 }).toString() !== '{"')
      return hitsInDamaged(source, search);
    return files.length === 1 && !search.mayHoldAll(source)
      ? []
      : (search.hitsIn(source) ?? hitsInDamaged(source, search));
  };
  for (const file of files)
    for (const hit of (await withFile(file, hitsIn).catch((error) => onFailure?.(file, error))) ?? [])
      hits.push({ hit, file });
  if (!search.terms.every((term) => hits.some(({ hit }) => hit.terms.includes(term)))) return undefined;
  hits.sort((a, b) => b.hit.score - a.hit.score);
  return {
    score: (hits[0]?.hit.score ?? 0) + Math.min(Math.log2(hits.length), 5),
    total: hits.length,
    best: hits.slice(0, most).map(({ hit: { role, text, terms, lines }, file }) => ({
      match: { line: lines[0] ?? 0, role, snippet: snippetOf(text, terms), ...(file !== files[0] && { path: file }) },
      lines,
    })),
  };
}

/** What was not read of a large file is its compacted history. */
function fateAt(session: Session, number: number): (typeof FATES)[number] {
  const [first] = session.lines;
  const line = first && session.lines[number - session.numberOf(first)];
  return line ? (accountOf(session).fateOf(line) ?? 'hidden') : 'compacted';
}

/** The best matches, with what became of each. This reads the session, so it is for those that are shown. */
export const withFates = ({ best }: Outcome, file: string): Promise<Match[]> =>
  withFile(file, (open) => {
    let loaded: Session | undefined;
    return best.map(({ match, lines }) => {
      if (match.role === 'title' || match.path) return match;
      loaded ??= loadSession(open);
      const session = loaded;
      const { line, fate } = lines
        .map((number) => ({ line: number, fate: fateAt(session, number) }))
        .reduce((a, b) => (FATES.indexOf(b.fate) < FATES.indexOf(a.fate) ? b : a));
      return { ...match, line, fate: fate === 'copy' ? 'sent' : fate };
    });
  });
