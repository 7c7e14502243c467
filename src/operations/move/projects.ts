import fs from 'node:fs';
import path from 'node:path';
import { below, isWindowsPath, type Placing, placing, upFrom } from '../../session/folders.ts';
import { groupBy } from '../../session/groups.ts';
import { Refusal } from '../../session/refusal.ts';
import { runningEntries } from '../../store/clients.ts';
import { isSetAside, readListing } from '../../store/find.ts';
import {
  encodedDir,
  encodeProject,
  homeAmong,
  isAgentFile,
  isEncodedName,
  projectDir,
  realPath,
} from '../../store/layout.ts';
import { statsOf } from '../../store/open-file.ts';
import { entriesPatch, promptsPatch } from '../../store/patches.ts';
import { clientStateFiles } from '../../store/project-entries.ts';
import { namesIn, projectFolders, sessionsAtTop } from '../../store/projects.ts';
import { promptHistoryFile } from '../../store/prompt-history.ts';
import type { Patch, Relocation } from '../../store/schemas.ts';
import { filesUnder } from '../../store/scope.ts';
import type { Cargo } from './merge.ts';
import { type Departure, departureOf } from './sessions.ts';

/** A project folder whose owner moves. */
interface Vacated extends Relocation {
  /** Another folder has the same encoded name, and stays. */
  isShared: boolean;
}

export interface ProjectPlan {
  olds: readonly string[];
  /** The folders that the client has run in, each with its new place. */
  projects: Relocation[];
  departures: Departure[];
  vacated: Vacated[];
  patches: Patch[];
  placeOf: Placing;
  /** On the project folders that may belong to it, and stay. */
  remarks: string[];
}

const keyOf = (folder: string) => encodeProject(folder.normalize()).toLowerCase();

/** The folder inside `root` whose path from there is encoded as `rest`. */
function decodeBelow(root: string, rest: string): string[] | undefined {
  if (!rest) return [];
  for (const name of namesIn(root)) {
    const part = `-${encodeProject(name)}`;
    const isNext = `${rest}-`.startsWith(`${part}-`) && statsOf(path.join(root, name))?.isDirectory();
    const inner = isNext && decodeBelow(path.join(root, name), rest.slice(part.length));
    if (inner) return [name, ...inner];
  }
  return undefined;
}

/** The folders that a project folder is named after, as its subagents and set-aside copies say. */
function homesInSideFiles(folder: string): string[] {
  const name = path.basename(folder);
  if (!isEncodedName(name)) return [];
  const witnesses = filesUnder(folder).filter(
    (file) => (isAgentFile(file) && file.endsWith('.jsonl')) || isSetAside(file),
  );
  return witnesses.flatMap((file) => homeAmong([readListing(file).cwd ?? ''], name) ?? []);
}

function patchesFor(configDir: string, placeOf: Placing): Patch[] {
  // On Windows the keys of `.claude.json` have forward slashes.
  const asKey = (folder: string) => placeOf(folder)?.replace(/^[A-Za-z]:.*/, (place) => place.replaceAll('\\', '/'));
  // One of them is often a link to another.
  const states = new Map(
    clientStateFiles(configDir)
      .filter(fs.existsSync)
      .map((file) => [realPath(file), file]),
  ).values();
  return [
    promptsPatch(promptHistoryFile(configDir), placeOf),
    ...[...states].map((file) => entriesPatch(file, asKey)),
  ].flatMap((patch) => patch ?? []);
}

/** Finds all that the client keeps of the projects at or below `olds`, which are now at `cwd`. */
export function planProjects(olds: readonly string[], cwd: string, configDir: string): ProjectPlan {
  const routes = olds.filter((old) => old !== cwd).map((old) => placing(old, cwd));
  const placeOf: Placing = (folder) => routes.map((route) => route(folder)).find(Boolean);
  const known = new Set<string>();
  const patches = patchesFor(configDir, (folder) => known.add(folder) && placeOf(folder));
  const starts = olds.flatMap((old) => [encodeProject(old).toLowerCase(), keyOf(old)]).map((key) => key.slice(0, 200));
  const folders = projectFolders(configDir)
    .map((folder) => ({ folder, name: path.basename(folder) }))
    .filter(({ name }) => !isEncodedName(name) || starts.some((start) => name.toLowerCase().startsWith(start)))
    .map((one) => ({ ...one, listings: sessionsAtTop(one.folder).map(readListing) }));
  const homes = folders.flatMap(({ listings }) => listings.flatMap(({ cwd: home }) => home ?? []));
  // Memory lies with a repository's root, where no session need have run.
  const byKey = (all: Iterable<string>) => groupBy(all, keyOf);
  const [recorded, above] = [
    byKey(known),
    byKey(new Set([...olds, ...[...new Set(homes), ...known].flatMap((one) => [...upFrom(one)])])),
  ];
  const onDisk = (name: string) =>
    olds.flatMap((old) => {
      const names =
        name.toLowerCase().startsWith(encodeProject(old).toLowerCase()) &&
        decodeBelow(cwd, name.slice(encodeProject(old).length));
      return names ? [old, ...names].join(isWindowsPath(old) ? '\\' : '/') : [];
    });
  const isNamedBelow = (name: string, root: string) =>
    `${name.toLowerCase()}-`.startsWith(`${keyOf(root).replace(/-$/, '').slice(0, 200)}-`);
  const mayBeBelow = (name: string) =>
    olds.some((old) => isNamedBelow(name, old) && !(below(old, cwd) && isNamedBelow(name, cwd)));
  const folderFor = (place: string) => (place === cwd ? projectDir(configDir, cwd) : encodedDir(configDir, place));

  const plan: ProjectPlan = { olds, projects: [], departures: [], vacated: [], patches, placeOf, remarks: [] };
  const projects = new Set(known);
  for (const { folder, name, listings } of folders) {
    const isOwn = (owner: string) =>
      isWindowsPath(owner) || [owner, owner.normalize()].map(encodeProject).includes(name);
    const ownersIn = (index: Map<string, string[]>) => index.get(name.toLowerCase())?.filter(isOwn) ?? [];
    const proven = [...listings.flatMap((one) => (one.isAtHome && one.cwd) || []), ...ownersIn(recorded)];
    const witnessed = listings.some(({ isAtHome }) => isAtHome) ? [] : homesInSideFiles(folder);
    const owners = [[...proven, ...witnessed], ownersIn(above)].find(({ length }) => length) ?? onDisk(name);
    if (!owners.length && mayBeBelow(name) && filesUnder(folder).length)
      plan.remarks.push(
        `${folder} stays. By its name it may be of a project that moved, but nothing tells its path. If it is, give \`cdce move\` that path, or for its sessions alone this folder.`,
      );
    const owner = owners.find(placeOf);
    const place = owner && placeOf(owner);
    const isShared = owners.some((one) => !placeOf(one));
    if (owner && place) {
      projects.add(owner);
      if (realPath(folder) !== realPath(folderFor(place)))
        plan.vacated.push({ from: folder, to: folderFor(place), isShared });
    }
    for (const listing of listings) {
      const own = listing.cwd && placeOf(listing.cwd);
      // A folder that the user named, by CLAUDE_CODE_PROJECT_DIR_NAME, keeps its name and its sessions.
      if (own && (listing.isAtHome || !isEncodedName(name))) {
        plan.departures.push({ listing, folder: listing.isAtHome ? folderFor(own) : folder, placeOf });
        projects.add(listing.cwd ?? '');
      } else if (place && !listing.isAtHome && (own || !isShared)) {
        const alone = departureOf(listing, folderFor(place), place);
        const orAlone: Placing = (named) => placeOf(named) ?? alone.placeOf(named);
        plan.departures.push({ ...alone, placeOf: own ? placeOf : orAlone, placeOfEdited: placeOf });
      }
    }
  }
  const moving = [...projects].sort().flatMap((from) => {
    const to = placeOf(from);
    return to ? { from, to } : [];
  });
  plan.projects = [...new Map(moving.map((one) => [keyOf(one.from) + one.to, one])).values()];
  return plan;
}

/** What lies in the vacated folders besides the sessions that move: `memory/`, and whatever has lost its session. */
export const cargoOf = ({ vacated }: ProjectPlan, taken: ReadonlySet<string>): Cargo[] =>
  vacated.flatMap(({ from, to, isShared }) =>
    fs
      .readdirSync(from)
      .filter((name) => (isShared ? name === 'memory' : !taken.has(path.join(from, name))))
      .map((name) => ({ from: path.join(from, name), to: path.join(to, name), isCopy: isShared })),
  );

/** A client in the old folder would go on writing under the old name. */
export function assertNoClientIn({ placeOf }: ProjectPlan, configDir: string): void {
  const client = runningEntries(configDir).find(({ cwd }) => cwd && placeOf(cwd));
  if (client)
    throw new Refusal(
      `Claude Code is running in ${client.cwd} (pid ${client.pid}), and would go on writing to the old project. Quit it and run this again. If no client is running, delete ${client.file}`,
    );
}
