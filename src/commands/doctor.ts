import { stripVTControlCharacters } from 'node:util';
import { selectChecks } from '../checks/plan.ts';
import { checkup } from '../operations/checkup.ts';
import { namer } from '../report/commands.ts';
import { groupBySession, sessionReport } from '../report/doctor.ts';
import { annotations } from '../report/github.ts';
import { shellWord } from '../report/inert.ts';
import { toJson } from '../report/json.ts';
import { print, tell } from '../report/terminal.ts';
import { Refusal } from '../session/refusal.ts';
import { currentSessionId } from '../store/clients.ts';
import { allSessionFiles, sessionFilesIn } from '../store/find.ts';
import { defaultConfigDir, projectsDir, stemOf } from '../store/layout.ts';
import { foldersOfProject } from '../store/projects.ts';
import { assertTargetsOrAll, resolveTargets } from '../store/targets.ts';
import type { Args, ExitStatus } from './definitions.ts';
import { runOver, statusOf } from './run-over.ts';
import { inputOf } from './streams.ts';

const renameRows = async (configDir: string, hasSessions: boolean) =>
  (await import('../report/lost.ts')).renameRows(configDir, hasSessions);

async function filesFor({ all, targets = [] }: Args<'doctor'>, configDir: string): Promise<string[]> {
  if (all) assertTargetsOrAll(targets, all);
  if (targets.length) return resolveTargets(targets, { configDir, isLenient: true, takesStream: true });
  const files = all ? allSessionFiles(configDir) : foldersOfProject(configDir, '.').flatMap(sessionFilesIn);
  if (!files.length && !all)
    throw new Refusal(
      'this folder has no Claude Code sessions; name one, or check every project with `cdce doctor --all`',
      (await renameRows(configDir, false)).map(stripVTControlCharacters),
    );
  if (!files.length) tell(`There are no sessions in ${shellWord(projectsDir(configDir))}.`);
  return files;
}

export async function run(args: Args<'doctor'>): Promise<ExitStatus> {
  const { strict, only, ignore, all } = args;
  selectChecks(args);
  const configDir = defaultConfigDir();
  const files = await filesFor(args, configDir);
  const { diagnose, end } = checkup(configDir, { strict, only, ignore }, files);
  const current = currentSessionId(configDir);
  const reports = await runOver(files, {
    label: 'Checking',
    run: async (file) => ({
      ...(await diagnose(await inputOf(file))),
      path: file,
      ...(stemOf(file) === current && { isCurrent: true }),
    }),
    isRedacted: args.redact,
  });
  end();

  const format = args.json ? 'json' : args.format;
  if (format === 'json') print([toJson({ files: reports })]);
  else if (format === 'github') print(annotations(reports));
  else if (reports.some(({ failure }) => !failure)) {
    const name = namer(configDir);
    const groups = groupBySession(reports);
    const repairable = reports.filter(({ findings }) => findings.some(({ fixable }) => fixable));
    const scope = all
      ? ['--all']
      : args.targets?.length
        ? args.targets.map((target) => shellWord(target))
        : foldersOfProject(configDir, '.').map((folder) => shellWord(folder));
    const flags = [
      strict && '--strict',
      only && `--only ${shellWord(String(only))}`,
      ignore && `--ignore ${shellWord(String(ignore))}`,
    ].filter(Boolean);
    const fix = [
      'cdce fix',
      ...(repairable.length > 3 && groups.length > 1 ? scope : repairable.map(name)),
      ...flags,
    ].join(' ');
    const [single] = groups;
    print(
      single && groups.length === 1
        ? sessionReport(single, name, fix)
        : (await import('../report/overview.ts')).overview(groups, name, fix),
    );
    const renames = all || args.targets?.length ? [] : await renameRows(configDir, true);
    if (renames.length) print(['', ...renames]);
  }
  return statusOf(reports);
}
