import fs from 'node:fs';
import path from 'node:path';
import type { Change, Moved, MoveResult } from '../../api.ts';
import { firstSentPathEdit, Repathing } from '../../edits/repath/repath.ts';
import { SidePaths } from '../../edits/repath/side-paths.ts';
import { revise } from '../../engine/revise.ts';
import { loadSession } from '../../session/file/load.ts';
import { refuseOtherFormats } from '../../session/file/recognize.ts';
import { lineChunks } from '../../session/file/scan.ts';
import { serialize } from '../../session/file/serialize.ts';
import { chunksOf, type Range, readRange } from '../../session/file/source.ts';
import { isWindowsPath } from '../../session/folders.ts';
import { CLIENT } from '../../session/limits.ts';
import { Refusal } from '../../session/refusal.ts';
import { count } from '../../session/text/words.ts';
import { describeFailure, ifExists } from '../../store/failure.ts';
import { readListing } from '../../store/find.ts';
import {
  clientPath,
  configDirOf,
  defaultConfigDir,
  isAgentFile,
  isInProjectFolder,
  projectDir,
  realPath,
} from '../../store/layout.ts';
import { once } from '../../store/once.ts';
import { assertNotOpen } from '../../store/open-clients.ts';
import { withFile } from '../../store/open-file.ts';
import { rivalServers } from '../../store/project-entries.ts';
import { statsOf } from '../../store/scope.ts';
import { resolveTargets } from '../../store/targets.ts';
import { type Delivery, deliver, type WriteOptions } from '../deliver.ts';
import { toChanges } from '../findings.ts';
import { Merge } from './merge.ts';
import { departureOf, planSessions, type SessionPlan } from './sessions.ts';
import { assertNoClientIn, cargoOf, type ProjectPlan, planProjects, spellingsOf } from './projects.ts';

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

function* wholeLines(range: Range): Generator<Buffer> {
  for (const [chunk] of lineChunks(range)) yield chunk;
}

/** Streams a file's new bytes to the delivery. Only signed thinking after a changed path takes the engine. */
const repathFile = (target: string, repathing: Repathing, { transaction }: Delivery): Promise<Change[]> =>
  withFile(target, async (file) => {
    refuseOtherFormats(readRange({ ...file.whole, end: CLIENT.pickerWindowBytes }));
    const { changes, endangersThinking } = repathing.survey(wholeLines(file.whole));
    // Any other JSONL file has nothing to rewrite either, and must not be carried off.
    if (!changes && !isInProjectFolder(target)) loadSession(file);
    if (!changes) return [];
    const revised = endangersThinking && (await revise(loadSession(file), [], [firstSentPathEdit(repathing.paths)]));
    const chunks = repathing.rewrite(revised ? serialize(revised.session) : chunksOf(file.whole));
    if (transaction) await transaction.write(target, chunks, { session: target, replaces: file, keepsTime: true });
    else for (const _ of chunks);
    const { first, lines } = repathing.changed;
    const action = `rewrite the paths on ${count(lines, 'line')}`;
    return [
      ...(lines ? [{ check: 'move', line: first, message: 'lines name the old folder', action }] : []),
      ...(revised ? toChanges(revised) : []),
    ];
  }).catch((error) => {
    throw new Refusal(`${target}: ${describeFailure(error, target)}`);
  });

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
    await merge.stage(transaction);
    for (const patch of patches) await transaction.patch(patch);
    if (!plans.length) transaction.fileUnder(cwd);
    await transaction.drop(
      [],
      vacated.map(({ from }) => from),
    );
    if (project) assertNoClientIn(project, configDir);
  });
  return result;
}

/** Gives sessions to the project at `cwd`. */
export const move = async (files: readonly string[], options: MoveOptions): Promise<Moved[]> =>
  (await moveAll(files, undefined, options)).moved;

/** Moves what targets stand for. A path stands for all that the client keeps of the projects at it and below it. */
export async function moveTargets(targets: readonly string[], options: MoveOptions): Promise<MoveResult> {
  const { configDir = defaultConfigDir() } = options;
  const cwd = newFolder(options);
  const planned = once((olds) => planProjects(olds.split('\0').flatMap(spellingsOf), cwd, configDir));
  const projectAt = (olds: readonly string[]) => planned(olds.join('\0'));
  const sessionsOf = (named: readonly string[]) => resolveTargets(named, { configDir, prefersProject: true });
  const isPath = (target: string) => statsOf(target)?.isDirectory() ?? (/[\\/]/.test(target) || isWindowsPath(target));
  const isProject = (target: string) =>
    clientPath(target) === cwd || (!configDirOf(path.join(target, '_')) && projectAt([target]).projects.length > 0);
  const olds = targets.filter((target) => target !== 'current' && isPath(target) && isProject(target));
  let files: string[];
  try {
    files = sessionsOf(targets.filter((target) => !olds.includes(target)));
  } catch (error) {
    // A bare name may be that of a folder which was here.
    const gone = targets.filter(
      (target) => /^[^-]/.test(target) && !statsOf(target) && !isPath(target) && isProject(target),
    );
    if (!gone.length) throw error;
    olds.push(...gone);
    files = sessionsOf(targets.filter((target) => !olds.includes(target)));
  }
  const sessions = files.filter((file) => !isAgentFile(file));
  if (!sessions.length && !olds.length) throw new Refusal('name a session to move; subagents move with theirs');
  return moveAll(sessions, olds.length ? projectAt(olds) : undefined, options);
}
