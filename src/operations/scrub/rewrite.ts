import { crc32 } from 'node:zlib';
import { type Erased, erased, erasedSession } from '../../edits/scrub/erase.ts';
import type { Finder } from '../../edits/scrub/finder.ts';
import { loadSession } from '../../session/file/load.ts';
import { Patched } from '../../session/file/patched.ts';
import { bufferSource, type Range, type Source } from '../../session/file/source.ts';
import { Refusal } from '../../session/refusal.ts';
import { temporaryFor } from '../../store/atomic.ts';
import { beginsAs, type Checksum } from '../../store/checksum.ts';
import { describeFailure } from '../../store/failure.ts';
import { isInProjectFolder } from '../../store/layout.ts';
import { type OpenFile, statsOf, withFile } from '../../store/open-file.ts';
import { rewritePrompts } from '../../store/prompt-history.ts';
import type { Transaction } from '../../store/transaction.ts';
import { isUndoRecord, type Version } from '../../store/versions.ts';
import type { Holding, Holdings } from './holdings.ts';
import { hitsOf } from './survey.ts';

const bytesOf = (result: Erased) => Buffer.concat(Array.from(result.chunks(), (chunk) => Buffer.from(chunk)));

function checksumFor(result: Erased, old: Checksum): Checksum {
  const size = result.sizeOf(old.size);
  let [sum, left] = [0, size];
  for (const chunk of result.chunks()) {
    if (left > 0) sum = crc32(chunk.subarray(0, left), sum);
    left -= chunk.length;
  }
  return { size, crc32: sum };
}

/** A folder may hold JSONL that is no session, and there is no way back from a scrub. */
function assertSession(file: OpenFile): void {
  try {
    loadSession(file);
  } catch (error) {
    throw new Refusal(`${file.path}: ${describeFailure(error)}. Nothing was changed`);
  }
}

/** One checksum in an undo record. */
type Claim = { version: Version; side: 'before' | 'after' };

/**
 * By file, the checksums that describe its start. What a change wrote is the start of the next change's backup, or
 * after the last change, of the file itself.
 */
async function claimsOn({ versions }: Holdings, isRewritten: (file: string) => boolean): Promise<Map<string, Claim[]>> {
  const claims = new Map<string, Claim[]>();
  const add = (file: string, claim: Claim) => claims.get(file)?.push(claim) ?? claims.set(file, [claim]);
  const begins = async (file: string, sum: Checksum) =>
    statsOf(file)?.isFile() && withFile(file, (open) => beginsAs(open, sum));
  for (const [current, list] of versions) {
    const files = [...list.map(({ backup }) => backup), current];
    if (!files.some((file) => file && isRewritten(file))) continue;
    for (const [at, version] of list.entries()) {
      const { backup, before, after } = version;
      if (backup && before && (await begins(backup, before))) add(backup, { version, side: 'before' });
      for (const file of files.slice(at + 1)) {
        if (!file || !(await begins(file, after))) continue;
        add(file, { version, side: 'after' });
        break;
      }
    }
  }
  return claims;
}

/** Stages every file without its secrets, and the undo records with the checksums that then hold. */
export class Rewriter {
  removedThinking = 0;
  readonly #checksums = new Map<string, (Claim & { sum: Checksum })[]>();

  constructor(
    private readonly transaction: Transaction,
    private readonly finder: Finder,
  ) {}

  async stageAll(holdings: Holdings, due: readonly Holding[]): Promise<void> {
    await this.transaction.claim([...new Set(due.flatMap(({ session }) => session ?? []))]);
    // Another cdce may have made a backup since the survey.
    const own = holdings.lookAtOwn();
    const files = [...due.filter(({ role }) => role !== 'cdce' && role !== 'history'), ...own];
    const holders = new Set<string>();
    for (const holding of files)
      if (
        holding.role !== 'cdce' ||
        (await withFile(holding.path, (file) => !this.#patches(holding, file.whole).next().done))
      )
        holders.add(holding.path);
    const claims = await claimsOn(holdings, (file) => holders.has(file));
    for (const holding of files.filter(({ path }) => holders.has(path) && !isUndoRecord(path)))
      await withFile(holding.path, (file) => this.#stage(holding, file, claims.get(holding.path) ?? []));
    for (const holding of own.filter(
      ({ path }) => isUndoRecord(path) && (holders.has(path) || this.#checksums.has(path)),
    ))
      await withFile(holding.path, (file) => this.#stageRecord(holding, file));
    // Last, when only the renames are left: running clients write it, so it cannot be rolled back with the others.
    for (const holding of due.filter(({ role }) => role === 'history')) await this.#rewriteHistory(holding);
  }

  *#patches(holding: Holding, range: Range) {
    for (const hit of hitsOf(holding, range, this.finder)) if (!hit.isKept) yield hit;
  }

  #patched(holding: Holding, source: Source): Patched {
    return new Patched(source, this.#patches(holding, { source, start: 0, end: source.size }));
  }

  async #stage(holding: Holding, file: OpenFile, claims: readonly Claim[]): Promise<void> {
    const { path, role, isSession, session } = holding;
    if (role === 'session' && !isInProjectFolder(session ?? path)) assertSession(file);
    const patched = this.#patched(holding, file);
    if (!patched.count) return;
    // A file past cdce's limits cannot be read as a session, and its secret has to go even so.
    const asBytes = (error: unknown) => (error instanceof Refusal ? erased(patched) : Promise.reject(error));
    const result = isSession ? await erasedSession(file, patched).catch(asBytes) : erased(patched);
    if (role === 'session') this.removedThinking += result.removedThinking;
    for (const claim of claims) {
      const { version, side } = claim;
      const sum = checksumFor(result, version[side] as Checksum);
      this.#checksums.set(version.record, [...(this.#checksums.get(version.record) ?? []), { ...claim, sum }]);
    }
    const options = { replaces: file, keepsTime: true, session: role === 'session' ? path : undefined };
    await this.transaction.write(path, result.chunks(), options);
  }

  async #stageRecord(holding: Holding, file: OpenFile): Promise<void> {
    let bytes = bytesOf(erased(this.#patched(holding, file)));
    const checksums = this.#checksums.get(holding.path);
    if (checksums) {
      // Not through its schema, which would drop the keys that it does not know.
      const record = JSON.parse(bytes.toString().trim());
      for (const { version, side, sum } of checksums)
        (version.index === undefined ? record : record.files[version.index])[side] = sum;
      bytes = Buffer.from(`${JSON.stringify(record)}\n`);
    }
    await this.transaction.write(holding.path, [bytes], { replaces: file, keepsTime: true });
  }

  async #rewriteHistory(holding: Holding): Promise<void> {
    const temporary = temporaryFor(holding.path);
    (await this.transaction.lock()).note({ scraps: [temporary] });
    const change = (line: Buffer) => {
      const patched = this.finder.mayHold(line.toString('latin1'))
        ? this.#patched(holding, bufferSource(line))
        : undefined;
      return patched?.count ? bytesOf(erased(patched)) : undefined;
    };
    await rewritePrompts(holding.path, change, { temporary });
  }
}
