import { anonymize } from '../operations/anonymize.ts';
import { anonymizedRows } from '../report/anonymized.ts';
import { toJson } from '../report/json.ts';
import { pour, print } from '../report/terminal.ts';
import { defaultConfigDir } from '../store/layout.ts';
import { resolveOne } from '../store/targets.ts';
import type { Args, ExitStatus } from './definitions.ts';
import { inputOf, refuseSharedStdout, reporterFor, STREAM } from './streams.ts';

export async function run({ target, out, json }: Args<'anonymize'>): Promise<ExitStatus> {
  refuseSharedStdout({ out, json });
  const configDir = defaultConfigDir();
  const [file, ...subagents] = resolveOne(target, { configDir, takesStream: true });
  const options = { configDir, out: out === STREAM ? undefined : out };
  const { output, ...result } = await anonymize([await inputOf(file), ...subagents], options);
  if (output) await pour([output]);
  if (json) print([toJson(result)]);
  else reporterFor(out)(anonymizedRows(result));
  return result.isFaithful ? 0 : 1;
}
