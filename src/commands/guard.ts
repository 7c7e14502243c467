import { eventCommand, offReport, onReport, statusReport } from '../guard/report.ts';
import { State } from '../guard/state.ts';
import { statusOf, survey } from '../guard/status.ts';
import { switchOff, switchOn } from '../guard/switch.ts';
import { toJson } from '../report/json.ts';
import { print } from '../report/terminal.ts';
import { defaultConfigDir } from '../store/layout.ts';
import type { Args, ExitStatus } from './definitions.ts';

export async function run({ action, json }: Args<'guard'>): Promise<ExitStatus> {
  const state = new State(defaultConfigDir());
  const on = action === 'on' ? { ...(await switchOn(state)), damaged: await survey(state) } : undefined;
  const off = action === 'off' ? await switchOff(state) : undefined;
  const status = await statusOf(state);
  const commandFor = eventCommand(state.configDir);
  const recent = status.recent.map((event) => ({ ...event, command: commandFor(event) }));
  if (json) print([toJson({ ...status, recent, ...on, ...off })]);
  else print(on ? onReport(status, on) : off ? offReport(status, off) : statusReport(status, recent));
  return status.on && !status.canRun && !off ? 1 : 0;
}
