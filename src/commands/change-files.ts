import type { RepairResult } from '../api.ts';
import { type Delivery, deliver, type WriteOptions } from '../operations/deliver.ts';
import type { Input } from '../operations/input.ts';
import { changeReport } from '../report/changes.ts';
import { type Namer, namer } from '../report/commands.ts';
import { toJson } from '../report/json.ts';
import { pour, print } from '../report/terminal.ts';
import { Refusal } from '../session/refusal.ts';
import { count, number } from '../session/text/words.ts';
import { filingReader } from '../store/filing.ts';
import { allSessionFiles } from '../store/find.ts';
import { defaultConfigDir } from '../store/layout.ts';
import { assertTargetsOrAll, resolveOne, resolveTargets } from '../store/targets.ts';
import type { ExitStatus } from './definitions.ts';
import { runOver, statusOf } from './run-over.ts';
import { inputOf, refuseSharedStdout, reporterFor, STREAM } from './streams.ts';

interface ChangeArgs extends WriteOptions {
  targets?: string[] | undefined;
  all?: boolean | undefined;
  json?: boolean | undefined;
  redact?: boolean | undefined;
}

interface Job<Result extends RepairResult = RepairResult> {
  command: string;
  run(input: Input, options: WriteOptions): Promise<Result>;
  /** More about one result, for the text report. */
  details?(result: Result, name: Namer): string[];
  /** What to say where there is nothing to do. */
  idle: string;
  /** The option or command that makes sense for only one session, if one was given. */
  needsOne?: string | false | undefined;
}

function filesFor(
  { targets = [], all, out }: ChangeArgs,
  { needsOne = out && '--out' }: Job,
  configDir: string,
): string[] {
  const [first] = targets;
  assertTargetsOrAll(targets, all);
  if (!needsOne) return all ? allSessionFiles(configDir) : resolveTargets(targets, { configDir, takesStream: true });
  if (first === undefined || targets.length > 1) throw new Refusal(`${needsOne} takes one session`);
  return resolveOne(first, { configDir, takesStream: true }).slice(0, 1);
}

/** The shared course of `fix`, `strip-thinking` and `trim`. */
export async function changeFiles<Result extends RepairResult>(
  args: ChangeArgs,
  job: Job<Result>,
): Promise<ExitStatus> {
  const configDir = defaultConfigDir();
  const { dryRun = false, diff, targets = [] } = args;
  // What comes from stdin has no place of its own to go back to.
  const out = args.out ?? (targets.includes(STREAM) && !dryRun ? STREAM : undefined);
  refuseSharedStdout({ ...args, out });
  if (diff && args.redact)
    throw new Refusal('--diff shows conversation text, which --redact leaves out; give one of them');
  if (out && args.redact)
    throw new Refusal(
      '--redact only affects the report: the file that --out writes would hold the whole conversation. For a copy that is safe to share, run `cdce anonymize TARGET --out FILE`',
    );
  const options = {
    configDir,
    dryRun,
    diff,
    out: out === STREAM ? undefined : out,
    readFiling: filingReader(configDir),
  };
  async function run(file: string, delivery?: Delivery): Promise<Result> {
    const result = await job.run(await inputOf(file, out === STREAM), { ...options, delivery });
    const { output } = result;
    const isPoured = output && out === STREAM && !dryRun;
    if (isPoured) await pour([output]);
    return { ...result, path: file, output: undefined, ...(isPoured && { written: STREAM }) };
  }
  const results = await runOver(filesFor({ ...args, out }, job, configDir), {
    label: 'Working',
    run,
    together: (each) => deliver(job.command, options, each),
    isRedacted: args.redact,
  });
  if (args.json) print([toJson({ files: results })]);
  else {
    const name = namer(configDir);
    const diffRows = diff ? (await import('../report/diff.ts')).diffRows : undefined;
    const finished = results.filter((result): result is Result => 'changes' in result);
    const shown = finished.filter(
      ({ changes, verdict }) => results.length === 1 || changes.length || verdict !== 'healthy',
    );
    const changed = finished.filter(({ changes }) => changes.length).length;
    const total = `${count(results.length, 'file')}: ${number(changed)} ${dryRun ? 'would be changed' : 'changed'}, ${number(results.length - changed)} not touched.`;
    const sections = [
      ...shown.map((result) =>
        changeReport(result, name, dryRun, job.idle, job.details?.(result, name), diffRows?.(result.diff ?? [])),
      ),
      ...(results.length === 1 ? [] : [[total]]),
    ];
    reporterFor(out)(sections.flatMap((lines, at) => (at ? ['', ...lines] : lines)));
  }
  return statusOf(results);
}
