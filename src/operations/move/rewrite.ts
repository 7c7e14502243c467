import path from 'node:path';
import type { Change } from '../../api.ts';
import { firstSentPathEdit, type Repathing } from '../../edits/repath/repath.ts';
import { revise } from '../../engine/revise.ts';
import { loadSession } from '../../session/file/load.ts';
import { refuseOtherFormats } from '../../session/file/recognize.ts';
import { lineChunks } from '../../session/file/scan.ts';
import { serialize } from '../../session/file/serialize.ts';
import { chunksOf, type Range, readRange } from '../../session/file/source.ts';
import { CLIENT } from '../../session/limits.ts';
import { Refusal } from '../../session/refusal.ts';
import { count } from '../../session/text/words.ts';
import { describeFailure } from '../../store/failure.ts';
import { isSetAside } from '../../store/find.ts';
import { isInProjectFolder } from '../../store/layout.ts';
import { statsOf, withFile } from '../../store/open-file.ts';
import type { Transaction } from '../../store/transaction.ts';
import type { Delivery } from '../deliver.ts';
import { toChanges } from '../findings.ts';

function* wholeLines(range: Range): Generator<Buffer> {
  for (const [chunk] of lineChunks(range)) yield chunk;
}

/** Streams a file's new bytes to the delivery. Only signed thinking after a changed path takes the engine. */
export const repathFile = (target: string, repathing: Repathing, { transaction }: Delivery): Promise<Change[]> =>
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

const USERS_OWN = /(^|[\\/])(memory|outputs|uploads|project|tool-results)[\\/]/;

/** By the path inside a project folder: transcripts, the notes on subagents, and subagents and copies without their session. */
export const namesPaths = (relative: string) =>
  !USERS_OWN.test(relative) &&
  (isSetAside(relative) || /^(agent-.*\.(jsonl|meta\.json)|transcript(-\w+)?\.md)$/.test(path.basename(relative)));

/** The same as `repathFile`, for one of those, which no resume loads. */
export async function repathSideFile(target: string, repathing: Repathing, transaction: Transaction): Promise<void> {
  if (!statsOf(target)?.isFile()) return;
  const own = target.endsWith('.md') ? repathing.forText() : repathing;
  await withFile(target, async (file) => {
    if (own.survey(wholeLines(file.whole)).changes)
      await transaction.write(target, own.rewrite(chunksOf(file.whole)), { replaces: file, keepsTime: true });
  });
}
