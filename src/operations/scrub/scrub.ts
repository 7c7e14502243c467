import fs from 'node:fs';
import type { ScrubbedSecret, ScrubOptions, ScrubResult } from '../../api.ts';
import { Finder } from '../../edits/scrub/finder.ts';
import { type Secret, Secrets } from '../../edits/scrub/secrets.ts';
import { Refusal } from '../../session/refusal.ts';
import { cacheDir } from '../../store/cache.ts';
import { defaultConfigDir } from '../../store/layout.ts';
import { statsOf } from '../../store/open-file.ts';
import { assertTargetsOrAll, resolveTargets } from '../../store/targets.ts';
import { deliver } from '../deliver.ts';
import { filesWithHistory } from '../history.ts';
import { type Holding, Holdings } from './holdings.ts';
import { Rewriter } from './rewrite.ts';
import { discover, survey, type Tally } from './survey.ts';

const ROLES = ['session', 'side file', 'history', 'cdce', 'other'];

/** A session that has been deleted may still have backups. */
function filesOf(target: string, configDir: string): string[] {
  try {
    return resolveTargets([target], { configDir, prefersProject: true });
  } catch (error) {
    if (error instanceof Refusal) return filesWithHistory(target, configDir);
    throw error;
  }
}

const copiesIn = ({ copies }: Tally) => [...copies.values()].reduce((sum, { count }) => sum + count, 0);

function reportOn(secrets: Secrets, held: readonly (Holding & { tally: Tally })[]) {
  const rows = new Map<Secret, ScrubbedSecret>(
    secrets.all.map((secret) => [secret, { kind: secret.kind, masked: secret.masked, copies: 0 }]),
  );
  const [files, remaining]: [ScrubResult['files'], ScrubResult['remaining']] = [[], []];
  for (const { path, role, session, tally } of held) {
    const copies = copiesIn(tally);
    if (role === 'other') {
      const isOfSession = copies && session?.endsWith('.jsonl') && statsOf(session);
      remaining.push({
        path,
        role,
        copies: copies + tally.kept,
        reason: isOfSession ? 'not targeted' : session && !copies ? 'format' : 'not a session',
        ...(isOfSession && { session }),
      });
      continue;
    }
    if (copies) files.push({ path, role, copies });
    if (tally.kept) remaining.push({ path, role, copies: tally.kept, reason: 'format' });
    if (copies && tally.otherLinks) remaining.push({ path, role, copies, reason: 'hard link' });
    for (const [secret, { count, line }] of tally.copies) {
      const row = rows.get(secret) as ScrubbedSecret;
      rows.set(secret, { path, line, ...row, copies: row.copies + count });
    }
  }
  return {
    secrets: [...rows.values()].filter(({ copies, kind }) => copies || kind === 'given text'),
    files,
    remaining,
  };
}

/**
 * Finds the secrets of some sessions, and erases every copy in them, in what belongs to them, in the prompt history
 * and in cdce's own files. It is one change, and keeps no backup.
 */
export async function scrub(targets: readonly string[], options: ScrubOptions = {}): Promise<ScrubResult> {
  const { all, text = [], dryRun = false, configDir = defaultConfigDir() } = options;
  assertTargetsOrAll(targets, all);
  const secrets = new Secrets();
  for (const [at, given] of [text].flat().entries()) secrets.addText(given, at + 1);
  const files = targets.flatMap((target) => filesOf(target, configDir));
  const holdings = new Holdings(configDir, all ? undefined : files);
  await discover(holdings, secrets, files);
  const unread: ScrubResult['unread'] = [];
  const finder = new Finder(secrets.needles);
  const tallies = secrets.needles.length ? await survey(holdings, finder, unread) : new Map<string, Tally>();
  for (const [path, failure] of holdings.unreachable) unread.push({ path, failure });
  const held = holdings.all
    .flatMap((holding) => (tallies.has(holding.path) ? { ...holding, tally: tallies.get(holding.path) as Tally } : []))
    .sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role));
  const report = { dryRun, ...reportOn(secrets, held), unread };
  if (dryRun) return report;
  const due = held.filter(({ role, tally }) => role !== 'other' && tally.copies.size);
  const removedThinking = await deliver('scrub', { configDir, isUndoable: false }, async ({ transaction }) => {
    if (!transaction || !due.length) return 0;
    const rewriter = new Rewriter(transaction, finder);
    await rewriter.stageAll(holdings, due);
    await transaction.drop([cacheDir(configDir)]);
    return rewriter.removedThinking;
  });
  if (!due.length) fs.rmSync(cacheDir(configDir), { recursive: true, force: true });
  return { ...report, removedThinking };
}
