import fs from 'node:fs';
import path from 'node:path';
import type { Moved } from '../api.ts';
import { PathRewriter, repathEdit } from '../edits/repath.ts';
import { revise } from '../engine/revise.ts';
import { Refusal } from '../session/refusal.ts';
import { describeFailure, ifExists } from '../store/failure.ts';
import { filingReader } from '../store/filing.ts';
import { readListing, subagentFinder } from '../store/find.ts';
import { companionDir, defaultConfigDir, isAgentFile, projectDir, realPath, stemOf } from '../store/layout.ts';
import { assertVacant } from '../store/relocate.ts';
import { resolveTargets } from '../store/targets.ts';
import { deliver, type WriteOptions } from './deliver.ts';
import { withSession } from './input.ts';

export interface MoveOptions extends WriteOptions {
  cwd: string;
  /** Hears how many of the sessions are staged. */
  onProgress?(done: number, total: number): void;
}

/** Gives sessions to the project at `cwd`. Nothing moves unless all of them can. */
export async function move(files: readonly string[], options: MoveOptions): Promise<Moved[]> {
  const { cwd, configDir = defaultConfigDir() } = options;
  if (typeof cwd !== 'string') throw new Refusal('--cwd has to name the new folder');
  if (!ifExists(() => fs.statSync(cwd))?.isDirectory()) throw new Refusal(`--cwd ${cwd} is not a folder`);
  const folder = projectDir(configDir, cwd);
  const [newCwd, realFolder, subagents] = [realPath(cwd), realPath(folder), subagentFinder()];
  const leaving = files.filter((file) => realPath(path.dirname(file)) !== realFolder);
  if (!leaving.length) return [];
  if (new Set(leaving.map(stemOf)).size < leaving.length)
    throw new Refusal('two of these sessions have the same id, so they cannot share a project');
  const relocation = (from: string) => ({ from: path.resolve(from), to: path.join(folder, path.basename(from)) });
  const plans = leaving.map((file) => {
    const sources = [companionDir(file), ...subagents.loose(file), file].filter((source) => fs.existsSync(source));
    return { file, moves: sources.map(relocation) };
  });
  for (const { to } of plans.flatMap(({ moves }) => moves)) assertVacant(to);
  // Forks point into the folder of the session that they came from, so every moved session's paths are rewritten in each.
  const paths = new PathRewriter(leaving.map(companionDir).map(relocation));
  const reading = { readFiling: filingReader(configDir) };

  return deliver('move', options, async (delivery) => {
    await delivery.transaction?.claim(leaving);
    const moved: Moved[] = [];
    for (const { file, moves } of plans) {
      const { id, titles, cwd: oldCwd } = readListing(file);
      const repath = (part: string) =>
        withSession(part, true, reading, async (loaded) =>
          delivery.revision(loaded, await revise(loaded.session, [], [repathEdit({ oldCwd, newCwd, paths })])),
        ).catch((error) => {
          throw new Refusal(`${part}: ${describeFailure(error, part)}`);
        });
      for (const agent of subagents.all(file)) await repath(agent);
      const { changes } = await repath(file);
      for (const { from, to } of moves) await delivery.transaction?.move(from, to, file);
      moved.push({ id, title: titles[0], ...relocation(file), changes });
      options.onProgress?.(moved.length, plans.length);
    }
    return moved;
  });
}

/** Moves the sessions that targets stand for. A project's path stands for all of its own. */
export function moveTargets(targets: readonly string[], options: MoveOptions): Promise<Moved[]> {
  const { configDir = defaultConfigDir() } = options;
  const files = resolveTargets(targets, { configDir, prefersProject: true }).filter((file) => !isAgentFile(file));
  if (!files.length) throw new Refusal('name a session to move; subagents move with theirs');
  return move(files, options);
}
