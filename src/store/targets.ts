import fs from 'node:fs';
import path from 'node:path';
import { distance } from 'fastest-levenshtein';
import { groupBy } from '../session/groups.ts';
import { Refusal } from '../session/refusal.ts';
import { hasWords, preview, shortId } from '../session/text/words.ts';
import { currentSessionId } from './clients.ts';
import { deletedSession } from './deleted.ts';
import { codeOf, describeFailure } from './failure.ts';
import { allSessionFiles, type Listing, readListing, sessionFilesIn, subagentFinder } from './find.ts';
import { filedAs, isAgentFile, projectsDir, stemOf } from './layout.ts';
import { foldersOfProject } from './projects.ts';

const MOST_CANDIDATES = 8;

export interface TargetOptions {
  configDir: string;
  /** Words of a title will do. Only for commands that read. */
  isLenient?: boolean;
  /** A project's folder stands for its sessions, even where it holds JSONL files of its own. */
  prefersProject?: boolean;
  /** The caller deals with the paths of projects. */
  skipsProjects?: boolean;
  /** The caller reads stdin for `-`. */
  takesStream?: boolean;
}

function candidates(listings: Listing[]): string[] {
  const isRepeated = ({ id }: Listing) => listings.filter((other) => shortId(other.id) === shortId(id)).length > 1;
  const rows = listings.slice(0, MOST_CANDIDATES).map((listing) => {
    const { id, titles, cwd } = listing;
    return `${isRepeated(listing) ? listing.path : shortId(id)}  ${preview(titles[0] ?? '(no title)')}  ${cwd ?? ''}`.trimEnd();
  });
  return listings.length > rows.length ? [...rows, `and ${listings.length - rows.length} more`] : rows;
}

function nearest(listings: Listing[], target: string): Listing[] {
  const wanted = target.toLowerCase().slice(0, 100);
  const words = wanted.split(/\s+/);
  const closeness = (a: string, b: string) => 1 - distance(a, b) / Math.max(a.length, b.length, 1);
  const byWords = (title: string) => {
    const own = title.split(/\s+/);
    return words.reduce((sum, word) => sum + Math.max(...own.map((other) => closeness(word, other))), 0) / words.length;
  };
  const score = ({ id, titles }: Listing) =>
    Math.max(closeness(wanted, id.slice(0, wanted.length)), ...titles.map((title) => byWords(title.toLowerCase())));
  return listings
    .map((listing) => ({ listing, score: score(listing) }))
    .filter((entry) => entry.score >= 0.55)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_CANDIDATES)
    .map((entry) => entry.listing);
}

/** A config folder's sessions, read once for all the targets of a run. */
function catalogOf(configDir: string) {
  const files = allSessionFiles(configDir);
  const mains = files.filter((file) => !isAgentFile(file));
  let listings: Listing[] | undefined;
  const listed = () => {
    listings ??= mains.map(readListing);
    return listings;
  };
  return { mains, listed, byStem: groupBy(files, (file) => stemOf(file).toLowerCase()), subagents: subagentFinder() };
}

type Catalog = ReturnType<typeof catalogOf>;

function findByName(
  target: string,
  { mains, listed, byStem }: Catalog,
  { configDir, isLenient }: TargetOptions,
): string {
  const wanted = preview(target, 200).toLowerCase();
  const byId = () => mains.filter((file) => stemOf(file).toLowerCase().startsWith(wanted)).map(readListing);
  const searches = [
    () => (byStem.get(wanted) ?? []).map(readListing),
    // A short word such as "add" may be a title and the start of an id, and then it is ambiguous.
    () => (/^[0-9a-f]{8}/.test(wanted) ? byId() : []),
    () => [
      ...new Map(
        [...byId(), ...listed().filter(({ titles }) => titles[0]?.toLowerCase() === wanted)].map((one) => [
          one.path,
          one,
        ]),
      ).values(),
    ],
    () => listed().filter(({ titles }) => titles.some((title) => title.toLowerCase() === wanted)),
  ];
  const partial = () => listed().filter(({ titles }) => titles.some((title) => hasWords(title, wanted)));
  for (const search of wanted ? [...searches, ...(isLenient ? [partial] : [])] : []) {
    const found = search();
    if (found.length > 1)
      throw new Refusal(`"${target}" matches ${found.length} sessions; name one of them:`, candidates(found));
    if (found[0]) return found[0].path;
  }
  const deleted = deletedSession(wanted, configDir);
  if (deleted) throw deleted;
  const near = wanted ? nearest(listed(), target) : [];
  const problem = `"${target}" is not a file, a folder, or the id or title of a session in ${projectsDir(configDir)}`;
  throw new Refusal(near.length ? `${problem}. Near matches:` : problem, candidates(near));
}

function statOf(target: string) {
  try {
    return fs.statSync(target);
  } catch (error) {
    // A title can be anything, and so need not be a possible path.
    if (codeOf(error) === 'ELOOP' || codeOf(error) === 'EACCES')
      throw new Refusal(`${target}: ${describeFailure(error, target)}`);
    return undefined;
  }
}

function currentSessionFile(configDir: string): string {
  const id = currentSessionId(configDir);
  if (!id)
    throw new Refusal(
      '"current" is the session that the command runs in, and this one runs outside Claude Code. For a file or folder of that name, write ./current',
    );
  const file = filedAs(id, configDir);
  if (!file) throw new Refusal(`the current session, ${id}, has no file in ${projectsDir(configDir)} yet`);
  return file;
}

const withSubagents = (file: string) => [file, ...subagentFinder().all(file)];

export const needsFile = () =>
  new Refusal('this command changes a session where it lies, so it cannot read one from stdin (`-`)');

function filesOf(target: string, options: TargetOptions, run: { catalog?: Catalog } = {}): string[] {
  if (target === 'current') return withSubagents(currentSessionFile(options.configDir));
  if (target === '-' && !options.takesStream) throw needsFile();
  if (target === '-') return [target];
  const stats = statOf(target);
  if (stats && !stats.isDirectory()) return [target];
  // A project's own path stands for its sessions, also after the project has moved away.
  const ofProject =
    !options.skipsProjects && (stats || /[\\/]/.test(target))
      ? foldersOfProject(options.configDir, target).flatMap(sessionFilesIn)
      : [];
  const inside = stats && !(options.prefersProject && ofProject.length) ? sessionFilesIn(target) : [];
  if (inside.length || ofProject.length) return inside.length ? inside : ofProject;
  if (stats) throw new Refusal(`${target}: the folder holds no session files (*.jsonl)`);
  if (/\.jsonl?$/.test(target) && !/\s/.test(path.basename(target))) throw new Refusal(`${target}: no such file`);
  run.catalog ??= catalogOf(options.configDir);
  const file = findByName(target, run.catalog, options);
  return [file, ...run.catalog.subagents.all(file)];
}

/** The files that TARGET arguments stand for, each once. A session found by id or title brings its subagents. */
export function resolveTargets(targets: readonly string[], options: TargetOptions): string[] {
  const run = {};
  const files = targets.flatMap((target) => filesOf(target, options, run));
  return [...new Map(files.map((file) => [path.resolve(file), file])).values()];
}

/** The one session that a TARGET stands for, then its subagents. */
export function resolveOne(target: string, options: TargetOptions): [string, ...string[]] {
  const files = filesOf(target, options);
  const mains = files.length > 1 ? files.filter((file) => !isAgentFile(file)) : files;
  const [main] = mains;
  if (!main || mains.length > 1)
    throw new Refusal(
      `"${target}" holds ${mains.length} sessions; name one of them:`,
      candidates(mains.map(readListing)),
    );
  return [main, ...files.filter((file) => file !== main)];
}

/** A command that writes takes one or the other, and never guesses. */
export function assertTargetsOrAll(targets: readonly string[], all: boolean | undefined): void {
  if (all && targets.length) throw new Refusal('give a TARGET or --all, but not both');
  if (!all && !targets.length) throw new Refusal('name a session (a file, an id or a title), or give --all');
}
