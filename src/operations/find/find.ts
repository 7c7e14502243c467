import type { DiskUse, FindOptions, FindResult, FoundSession } from '../../api.ts';
import { Refusal } from '../../session/refusal.ts';
import { Search } from '../../session/search/hits.ts';
import type { Term } from '../../session/search/query.ts';
import { describeFailure } from '../../store/failure.ts';
import { allSessionFiles, bySession, readListing } from '../../store/find.ts';
import { defaultConfigDir, isAgentFile, ownerOf } from '../../store/layout.ts';
import { statsOf } from '../../store/open-file.ts';
import { inProject, momentOf } from '../../store/scope.ts';
import { type Outcome, outcomeOf, withFates } from './outcome.ts';

interface Entry {
  file: string;
  subagents: string[];
  modified: number;
  outcome?: Outcome | undefined;
  disk?: DiskUse | undefined;
}

/** For a caller that shows less than it could. */
interface Effort {
  /** Of each session. */
  mostMatches?: number | undefined;
  /** How many sessions are read whole, to say what became of their matches. */
  mostFates?: number | undefined;
}

export const totalBytes = ({ bytes, sideBytes, backupBytes }: DiskUse) => bytes + sideBytes + backupBytes;

const RANKS: Record<string, (entry: Entry) => number> = {
  best: ({ outcome }) => outcome?.score ?? 0,
  date: ({ modified }) => modified,
  size: ({ disk }) => (disk ? totalBytes(disk) : 0),
};

function entriesIn(configDir: string, { project, since }: FindOptions, withSubagents: boolean): Entry[] {
  const earliest = since === undefined ? Number.NEGATIVE_INFINITY : momentOf(since);
  const isInProject = project ? inProject(project, configDir) : () => true;
  const all = allSessionFiles(configDir);
  return (withSubagents ? bySession(all) : all.flatMap((file) => (isAgentFile(file) ? [] : [[file]])))
    .map((files) => {
      const file = files.pop() ?? '';
      return { file, subagents: files, modified: statsOf(file)?.mtimeMs ?? 0 };
    })
    .filter(({ file, modified }) => modified >= earliest && isInProject(file));
}

async function described({ file, modified, outcome, disk }: Entry, hasFates: boolean): Promise<FoundSession> {
  const { id, titles, cwd, size, sessionId } = readListing(file);
  return {
    id,
    path: file,
    title: titles[0],
    project: cwd,
    subagentOf: ownerOf(file, sessionId),
    bytes: size,
    modified: new Date(modified).toISOString(),
    matches: hasFates && outcome ? await withFates(outcome, file) : (outcome?.best.map(({ match }) => match) ?? []),
    matchCount: outcome?.total ?? 0,
    ...(disk && { disk }),
  };
}

/** The sessions in which all the terms were said; with none, all sessions. */
export async function find(terms: readonly Term[], options: FindOptions & Effort = {}): Promise<FindResult> {
  const {
    configDir = defaultConfigDir(),
    tools = false,
    sort = 'best',
    limit = 0,
    mostFates = Number.POSITIVE_INFINITY,
  } = options;
  const rankOf = Object.hasOwn(RANKS, sort) ? RANKS[sort] : undefined;
  if (!rankOf) throw new Refusal('--sort must be best, date or size');
  if (!Number.isInteger(limit) || limit < 0) throw new Refusal('--limit must be a whole number; 0 gives all');
  const isMeasured = sort === 'size' || !terms.length;
  const failures: FindResult['failures'] = [];
  const note = (path: string, error: unknown) => void failures.push({ path, message: describeFailure(error, path) });

  let entries = entriesIn(configDir, options, tools || isMeasured);
  if (terms.length) {
    const search = new Search(terms, tools);
    for (const entry of entries) {
      const files = [entry.file, ...(tools ? entry.subagents : [])];
      entry.outcome = await outcomeOf(files, search, options.mostMatches, note);
    }
    entries = entries.filter(({ outcome }) => outcome);
  }
  const meter = isMeasured ? new (await import('./disk.ts')).DiskMeter(configDir) : undefined;
  for (const entry of entries) entry.disk = meter?.measure(entry.file, entry.subagents);
  entries.sort((a, b) => rankOf(b) - rankOf(a) || b.modified - a.modified);

  const sessions: FoundSession[] = [];
  for (const [rank, entry] of entries.slice(0, limit || undefined).entries()) {
    const session = await described(entry, rank < mostFates).catch((error) => note(entry.file, error));
    if (session) sessions.push(session);
  }
  const disk = meter?.total(!terms.length && !options.project && !options.since);
  return { sessions, total: entries.length, failures, ...(disk && { disk }) };
}
