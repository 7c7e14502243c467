// Changes to the files that running clients write too. A backup of those would be stale within seconds, so a patch
// says what to change, and is applied or taken back in whatever the file holds by then.
import fs from 'node:fs';
import path from 'node:path';
import { readRange } from '../session/file/source.ts';
import type { Placing } from '../session/folders.ts';
import { asString, parseRecord } from '../session/json.ts';
import { spanAt } from '../session/text/json-text.ts';
import type { Journal } from './journal.ts';
import { entryFolders, moveEntries, moveEntriesBack } from './project-entries.ts';
import { promptLines, rewritePrompts } from './prompt-history.ts';
import { isTaken } from './relocate.ts';
import type { Patch, PatchStep, PromptMove } from './schemas.ts';
import { rewriteShared, type SharedOptions } from './shared-file.ts';

/** Reads the lines of a prompt history in order. A prompt is known by its time, since `scrub` may change its words. */
function promptReader() {
  const seen = new Map<string, number>();
  return (line: Buffer) => {
    const { project, timestamp } = parseRecord(line.toString().trim()) ?? {};
    const time = String(typeof timestamp === 'object' ? '' : timestamp);
    const earlier = seen.get(time) ?? 0;
    if (project) seen.set(time, earlier + 1);
    return { project: asString(project), key: earlier ? `${time}/${earlier}` : time };
  };
}

/** Where a prompt's `project` stands among its bytes. A byte order mark may precede it. */
const projectSpan = (line: Buffer) =>
  spanAt(
    line.toString('latin1').replace(/^[^{]+/, (lead) => ' '.repeat(lead.length)),
    ['project'],
  );

const patchOf = (file: string) => ({
  file: path.resolve(file),
  times: { from: fs.statSync(file).mtimeMs, to: Date.now() },
  prompts: [],
  entries: [],
});

export function promptsPatch(file: string, placeOf: Placing): Patch | undefined {
  const [read, moves] = [promptReader(), new Map<string, PromptMove>()];
  for (const line of promptLines(file)) {
    const { project, key } = read(line);
    const place = project && placeOf(project);
    if (!place) continue;
    const { open, end } = projectSpan(line);
    const from = line.toString('utf8', open, end);
    if (!moves.get(from)?.keys.push(key)) moves.set(from, { from, to: JSON.stringify(place), keys: [key] });
  }
  return moves.size ? { ...patchOf(file), prompts: [...moves.values()] } : undefined;
}

export function entriesPatch(file: string, placeOf: Placing): Patch | undefined {
  const text = fs.readFileSync(file, 'utf8');
  // Where a folder moves up, its child may take its place, so it has to leave first.
  const folders = entryFolders(text, file).sort((a, b) => a.length - b.length);
  const wanted = folders.flatMap((folder) => {
    const place = placeOf(folder);
    return place ? { from: JSON.stringify(folder), to: JSON.stringify(place) } : [];
  });
  return wanted.length ? { ...patchOf(file), entries: moveEntries(text, wanted).moves } : undefined;
}

export const reversed = (patch: Patch): Patch => ({
  ...patch,
  times: { from: patch.times.to, to: patch.times.from },
  prompts: patch.prompts.map(({ from, to, keys }) => ({ from: to, to: from, keys })),
  isReversed: !patch.isReversed,
});

function movePrompts({ file, prompts }: Patch, options: SharedOptions): Promise<void> {
  const moves = new Map(prompts.flatMap((move) => move.keys.map((key) => [key, move])));
  let read = promptReader();
  const change = (line: Buffer, index: number) => {
    if (!index) read = promptReader();
    const { project, key } = read(line);
    const move = moves.get(key);
    if (!move || project !== JSON.parse(move.from)) return undefined;
    const { open, end } = projectSpan(line);
    return Buffer.concat([line.subarray(0, open), Buffer.from(move.to), line.subarray(end)]);
  };
  return rewritePrompts(file, change, options);
}

/** A staged file that is gone has been renamed into place. */
export const isApplied = ({ temporary }: PatchStep, journal: Journal) =>
  journal.all('patching').findLast((note) => note.temporary === temporary)?.isStaged === true && !isTaken(temporary);

export async function applyPatch(step: PatchStep, journal: Journal): Promise<void> {
  const { file, temporary, times, entries, isReversed } = step;
  if (isApplied(step, journal) || !fs.existsSync(file)) return;
  journal.note({ scraps: [temporary] });
  const options: SharedOptions = {
    temporary,
    timeFor: ({ stats }) => (Math.abs(stats.mtimeMs - times.from) < 0.01 ? times.to : undefined),
    onStaged(isStaged) {
      journal.note({ patching: { temporary, isStaged } });
      return journal.sync();
    },
  };
  if (!entries.length) return movePrompts(step, options);
  return rewriteShared(
    file,
    (old) => {
      const text = readRange(old.whole).toString();
      if (!entryFolders(text, file).length) return [readRange(old.whole)];
      return [Buffer.from(isReversed ? moveEntriesBack(text, entries) : moveEntries(text, entries).text)];
    },
    options,
  );
}

/** Takes back those of a change's patches that were applied. It can be run again. */
export async function revertPatches(steps: readonly PatchStep[], journal: Journal): Promise<void> {
  for (const step of steps.filter((one) => isApplied(one, journal)))
    await applyPatch({ ...reversed(step), temporary: `${step.temporary}.back` }, journal);
}
