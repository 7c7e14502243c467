import fs from 'node:fs';
import path from 'node:path';
import { nowhere, type Placing, placing } from '../../session/folders.ts';
import { Refusal } from '../../session/refusal.ts';
import { beginsAs, checksumOf } from '../../store/checksum.ts';
import { copyFinder, type Listing, subagentFinder } from '../../store/find.ts';
import { companionDir, homeOf, realPath } from '../../store/layout.ts';
import { withFile } from '../../store/open-file.ts';
import { assertVacant, isTaken } from '../../store/relocate.ts';
import type { Relocation } from '../../store/schemas.ts';
import { filesUnder } from '../../store/scope.ts';
import { namesPaths } from './rewrite.ts';

/** A session, with the project folder that it goes to and the new place of each folder that it names. */
export interface Departure {
  listing: Listing;
  folder: string;
  placeOf: Placing;
  /** For the files that it worked on, where they do not go with those folders. */
  placeOfEdited?: Placing;
}

export interface SessionPlan extends Departure {
  /** Its folder, its loose subagents, its set-aside copies, and last its own file. */
  parts: Relocation[];
  /** The files besides its own whose lines name folders. */
  others: string[];
  /** The other files in its folder that hold paths. */
  sideFiles: string[];
  /** `already there`: the new project has all of it, as after a copy by hand. */
  way: 'moves' | 'stays' | 'already there';
}

/** For a session that goes alone: the folder that it is filed under becomes `cwd`. */
export function departureOf(listing: Listing, folder: string, cwd: string): Departure {
  const fromStart = listing.cwd ? placing(listing.cwd, cwd) : nowhere;
  // One that was filed by hand names its project only in later lines, and an empty one only in its subagents.
  const fromHome: Placing = (place) => {
    const home = listing.isAtHome ? undefined : homeOf(listing.path, [place]);
    return home && placing(home, cwd)(place);
  };
  return { listing, folder, placeOf: (place) => fromHome(place) ?? fromStart(place), placeOfEdited: nowhere };
}

/** Finds all that belongs to each session, and refuses unless there is room for it. */
export async function planSessions(departures: readonly Departure[]): Promise<SessionPlan[]> {
  const [subagents, copiesOf] = [subagentFinder(), copyFinder()];
  const plans: SessionPlan[] = [];
  const claimed = new Map<string, string>();
  for (const departure of departures) {
    const { listing, folder } = departure;
    const file = path.resolve(listing.path);
    const copies = copiesOf(file);
    const parts = [companionDir(file), ...subagents.loose(file), ...copies, file]
      .filter((part) => fs.existsSync(part))
      .map((from) => ({ from, to: path.join(folder, path.basename(from)) }));
    const target = path.join(folder, path.basename(file));
    const rival = claimed.get(target);
    if (rival)
      throw new Refusal('two of these sessions have the same id, so they cannot share a project:', [rival, file]);
    claimed.set(target, file);
    const stays = realPath(path.dirname(file)) === realPath(folder);
    const way = stays ? 'stays' : isTaken(target) ? 'already there' : 'moves';
    if (way === 'already there') await assertHolds(target, file);
    if (way === 'moves') for (const { to } of parts) assertVacant(to);
    const others = new Set([...subagents.all(file), ...copies]);
    const sideFiles = filesUnder(companionDir(file)).filter(
      (side) => !others.has(side) && namesPaths(path.relative(path.dirname(file), side)),
    );
    plans.push({ ...departure, parts, way, others: [...others], sideFiles });
  }
  return plans;
}

async function assertHolds(target: string, file: string): Promise<void> {
  if (await withFile(target, (there) => withFile(file, (own) => beginsAs(there, checksumOf(own.whole))))) return;
  throw new Refusal(
    `${target} already exists, and lacks part of the session with its id that would move there. Nothing was moved. Compare the two with \`cdce show\`, and take one out of its project folder:`,
    [file, target],
  );
}
