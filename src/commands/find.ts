import { find } from '../operations/find/find.ts';
import { namer } from '../report/commands.ts';
import { foundReport, withResumeCommands } from '../report/found.ts';
import { toJson } from '../report/json.ts';
import { complain, print, tell } from '../report/terminal.ts';
import { termsOf } from '../session/search/query.ts';
import { defaultConfigDir } from '../store/layout.ts';
import type { Args, ExitStatus } from './definitions.ts';

const ROWS = { found: 10, listed: 20 };

export async function run({ words = [], project, since, tools, sort, limit, json }: Args<'find'>): Promise<ExitStatus> {
  const configDir = defaultConfigDir();
  const terms = termsOf(words);
  // A plain list that goes to another program is not cut short.
  const isWhole = json || (!terms.length && !process.stdout.isTTY);
  const options = {
    configDir,
    project,
    since,
    tools,
    sort,
    limit: limit ?? (isWhole ? 0 : terms.length ? ROWS.found : ROWS.listed),
  };
  const effort = { mostMatches: json ? undefined : 1, mostFates: limit === undefined ? ROWS.found : undefined };
  const result = withResumeCommands(await find(terms, { ...options, ...effort }));
  for (const { path, message } of result.failures) complain(message, path);
  if (json) print([toJson(result)]);
  else if (result.sessions.length) print(foundReport(result, terms, namer(configDir, true), sort === 'size'));
  else if (!terms.length) tell(project || since ? 'No session matches.' : 'There are no sessions yet.');
  else tell(`No session matches.${tools ? '' : ' --tools searches tool calls, their output and subagents too.'}`);
  return result.sessions.length || !(terms.length || project || since) ? 0 : 1;
}
