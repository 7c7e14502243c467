import fs from 'node:fs';
import path from 'node:path';
import type { Moved, MoveResult } from '../../api.ts';
import { Repathing } from '../../edits/repath/repath.ts';
import { SidePaths } from '../../edits/repath/side-paths.ts';
import { nowhere } from '../../session/folders.ts';
import { Refusal } from '../../session/refusal.ts';
import { ifExists } from '../../store/failure.ts';
import { readListing } from '../../store/find.ts';
import { clientPath, defaultConfigDir, projectDir, projectsDir, realPath } from '../../store/layout.ts';
import { assertNotOpen } from '../../store/open-clients.ts';
import { rivalServers } from '../../store/project-entries.ts';
import { type Delivery, deliver, type WriteOptions } from '../deliver.ts';
import { Merge } from './merge.ts';
import { assertNoClientIn, cargoOf, type ProjectPlan } from './projects.ts';
import { namesPaths, repathFile, repathSideFile } from './rewrite.ts';
import { departureOf, planSessions, type SessionPlan } from './sessions.ts';
import { resolveMove } from './targets.ts';

export interface MoveOptions extends WriteOptions {
  cwd: string;
  /** Hears how many of the sessions are staged. */
  onProgress?(done: number, total: number): void;
}

function newFolder({ cwd }: MoveOptions): string {
  if (typeof cwd !== 'string') throw new Refusal('--cwd has to name the new folder');
  if (!ifExists(() => fs.statSync(cwd))?.isDirectory()) throw new Refusal(`--cwd ${cwd} is not a folder`);
  return clientPath(cwd);
}

async function stageSession(plan: SessionPlan, paths: SidePaths, delivery: Delivery): Promise<Moved> {
  const { listing, folder, parts, others, way } = plan;
  const from = path.resolve(listing.path);
  const moved = { id: listing.id, title: listing.titles[0], from, to: path.join(folder, path.basename(from)) };
  if (way === 'already there') {
    delivery.transaction?.fileUnder(moved.to);
    await delivery.transaction?.retire(from);
    const message = 'the new project has all of this session already';
    return { ...moved, changes: [{ check: 'move', line: null, message, action: 'keep that one' }] };
  }
  const repath = (file: string) => repathFile(file, new Repathing(plan, paths), delivery);
  for (const file of others) await repath(file);
  const { transaction } = delivery;
  if (transaction)
    for (const file of plan.sideFiles) await repathSideFile(file, new Repathing(plan, paths), transaction);
  const changes = await repath(from);
  if (way === 'moves') for (const part of parts) await delivery.transaction?.move(part.from, part.to, from);
  else if (changes.length === 0) delivery.transaction?.fileUnder(from);
  return { ...moved, changes };
}

/** Nothing moves unless all of it can. */
async function moveAll(
  files: readonly string[],
  project: ProjectPlan | undefined,
  options: MoveOptions,
): Promise<MoveResult> {
  const { configDir = defaultConfigDir() } = options;
  const cwd = newFolder(options);
  const { departures = [], patches = [], projects = [], vacated = [] } = project ?? {};
  const [folder, included] = [projectDir(configDir, cwd), new Set(departures.map(({ listing }) => listing.path))];
  const singles = files
    .filter((file) => !included.has(path.resolve(file)))
    .map(readListing)
    // Two folders can share one project folder.
    .filter((one) => realPath(path.dirname(one.path)) !== realPath(folder) || (one.isAtHome && one.cwd !== cwd))
    .map((listing) => departureOf(listing, folder, cwd));
  const plans = await planSessions([...departures, ...singles]);
  const parts = plans.flatMap((plan) => plan.parts);
  const cargo = project ? cargoOf(project, new Set(parts.map(({ from }) => from))) : [];
  const spare = plans.flatMap((plan) => (plan.way === 'already there' ? plan.parts.slice(0, -1) : []));
  const merge = await Merge.plan([...cargo, ...spare]);
  // Forks point into the folder of the session that they came from, so every moved session's paths are rewritten in each.
  const paths = new SidePaths([...parts, ...cargo]);
  const entries = patches.flatMap((patch) => patch.entries);
  const result: MoveResult = {
    moved: [],
    projects,
    files: merge.files.length,
    prompts: patches.flatMap(({ prompts }) => prompts).reduce((sum, { keys }) => sum + keys.length, 0),
    entries: entries.length,
    remarks: [
      ...(project?.remarks ?? []),
      ...merge.remarks,
      ...entries.flatMap((entry) =>
        rivalServers(entry).map((name) => `Both projects have an MCP server "${name}"; that of ${entry.to} stays.`),
      ),
    ],
  };
  if (!(plans.length + result.files + patches.length)) return { ...result, projects: [] };

  const sessions = plans.map(({ listing }) => listing.path);
  assertNotOpen(sessions, configDir);
  if (project) assertNoClientIn(project, configDir);
  await deliver('move', options, async (delivery) => {
    const { transaction } = delivery;
    await transaction?.claim(sessions);
    for (const plan of plans) {
      result.moved.push(await stageSession(plan, paths, delivery));
      options.onProgress?.(result.moved.length, plans.length);
    }
    if (!transaction) return;
    const placeOf = project?.placeOf ?? nowhere;
    await merge.stage(transaction, async (file) => {
      const [, ...inProject] = path.relative(projectsDir(configDir), file).split(path.sep);
      if (namesPaths(path.join(...inProject)))
        await repathSideFile(file, new Repathing({ placeOf }, paths), transaction);
    });
    for (const patch of patches) await transaction.patch(patch);
    if (!plans.length) transaction.fileUnder(cwd);
    await transaction.vacate(vacated.map(({ from }) => from));
    const left = singles.flatMap(({ listing }) => listing.cwd ?? []);
    transaction.concerns([cwd, ...(project?.olds ?? []), ...left, ...projects.flatMap(({ from, to }) => [from, to])]);
    if (project) assertNoClientIn(project, configDir);
  });
  return result;
}

/** Moves what targets stand for. A path stands for all that the client keeps of the projects at it and below it. */
export async function moveTargets(targets: readonly string[], options: MoveOptions): Promise<MoveResult> {
  const { configDir = defaultConfigDir() } = options;
  const { files, project } = resolveMove(targets, newFolder(options), configDir);
  return moveAll(files, project, options);
}
