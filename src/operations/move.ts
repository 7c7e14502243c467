import fs from 'node:fs';
import path from 'node:path';
import type { Change } from '../api.ts';
import { type Repathing, repathEdit } from '../edits/repath.ts';
import { revise } from '../engine/rounds.ts';
import { Refusal } from '../session/refusal.ts';
import { nextBackup, saveRecord } from '../store/backups.ts';
import { ifExists } from '../store/failure.ts';
import { looseAgentsOf, readListing, subagentsOf } from '../store/find.ts';
import { companionDir, projectDir, realPath, stemOf } from '../store/layout.ts';
import { assertNotOpen } from '../store/open-clients.ts';
import { assertVacant, type Relocation, relocate } from '../store/relocate.ts';
import { deliver } from './deliver.ts';
import { withSession } from './input.ts';
import { undo } from './undo.ts';

export interface MoveOptions {
  cwd: string;
  configDir: string;
  dryRun?: boolean | undefined;
}

export interface Moved extends Relocation {
  id: string;
  title: string | undefined;
  changes: Change[];
}

/** The session's file goes last, so that an interrupted move can be run again. */
function relocationsOf(file: string, folder: string): Relocation[] {
  const sources = [companionDir(file), ...looseAgentsOf(file), file].filter((source) => fs.existsSync(source));
  return sources.map((from) => ({ from: path.resolve(from), to: path.join(folder, path.basename(from)) }));
}

/** Forks point into the folder of the session that they came from, so every moved session's paths are mended in each. */
function pathMender(files: readonly string[], folder: string) {
  const swaps = files.flatMap((file) => {
    const [from, to] = [path.resolve(companionDir(file)), path.join(folder, stemOf(file))];
    // The recorded path may start at another home folder, or use the other slash.
    const tail = (full: string, slash: string) => ['', ...full.split(path.sep).slice(-2), ''].join(slash);
    return [[from + path.sep, to + path.sep], ...['/', '\\'].map((slash) => [tail(from, slash), tail(to, slash)])] as [
      string,
      string,
    ][];
  });
  return (text: string) =>
    swaps.reduce((mended, [from, to]) => (mended.includes(from) ? mended.split(from).join(to) : mended), text);
}

async function moveOne(
  file: string,
  moves: Relocation[],
  repathing: Omit<Repathing, 'oldCwd'>,
  options: MoveOptions,
): Promise<Moved> {
  const { id, titles, cwd: oldCwd } = readListing(file);
  const { configDir } = options;
  const edited: string[] = [];
  const changes: Change[] = [];
  const { from = file, to = file } = moves.at(-1) ?? {};
  try {
    for (const part of [...subagentsOf(file), file]) {
      const result = await withSession(part, true, options, async (loaded) =>
        deliver(loaded, await revise(loaded.session, [], [repathEdit({ ...repathing, oldCwd })]), 'move', options),
      );
      if (result.written) edited.push(path.resolve(part));
      if (part === file) changes.push(...result.changes);
    }
    if (!options.dryRun) relocate(moves);
  } catch (error) {
    for (const part of edited) await undo(part, configDir);
    throw error;
  }
  if (!options.dryRun)
    await saveRecord(nextBackup(to, configDir), { command: 'move', path: realPath(to), moved: moves, edited });
  return { id, title: titles[0], from, to, changes };
}

/** Gives sessions to the project at `cwd`. Nothing moves unless all of them can. */
export async function* move(files: readonly string[], options: MoveOptions): AsyncGenerator<Moved> {
  if (!ifExists(() => fs.statSync(options.cwd))?.isDirectory())
    throw new Refusal(`--cwd ${options.cwd} is not a folder`);
  const folder = projectDir(options.configDir, options.cwd);
  const leaving = files.filter((file) => realPath(path.dirname(file)) !== realPath(folder));
  const plans = leaving.map((file) => ({ file, moves: relocationsOf(file, folder) }));
  if (new Set(leaving.map(stemOf)).size < leaving.length)
    throw new Refusal('two of these sessions have the same id, so they cannot share a project');
  for (const { file, moves } of plans) {
    assertVacant(moves);
    if (!options.dryRun) assertNotOpen(file, options.configDir);
  }
  const repathing = { newCwd: realPath(options.cwd), ids: leaving.map(stemOf), mendPaths: pathMender(leaving, folder) };
  for (const { file, moves } of plans) yield await moveOne(file, moves, repathing, options);
}
