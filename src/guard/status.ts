import fs from 'node:fs';
import path from 'node:path';
import { asArray, asObject, asString, type JsonObject } from '../session/json.ts';
import { CLIENT } from '../session/limits.ts';
import { ifExists } from '../store/failure.ts';
import { DAY_MS } from '../store/filing.ts';
import { allSessionFiles } from '../store/find.ts';
import { readObject } from '../store/json-folder.ts';
import { isAgentFile } from '../store/layout.ts';
import { chosenRetention, retentionFor } from '../store/settings.ts';
import { gistOf, hookCommand, launcherErrorsOf, launcherOf, probe } from './launcher.ts';
import { EVENTS, type SettingsText } from './settings-text.ts';
import { certify } from './settle.ts';
import type { Event, State } from './state.ts';
import { withSettings } from './switch.ts';

const MOST_EVENTS = 10;
const SURVEY_MS = 3000;

export interface Status {
  on: boolean;
  /** Where the hooks are set. Of both, the settings run. */
  installedBy: ('settings' | 'plugin')[];
  canRun: boolean;
  /** The hook that the client reaches, or why it reaches none. */
  program?: string;
  problem?: string;
  /** `expiring`: how many sessions the client deletes within a week. */
  retention: { days: number; isDefault: boolean; expiring: number };
  /** Newest first. */
  recent: Event[];
  failures: Event[];
}

/** Newest first. */
const sessionsIn = ({ configDir }: State) =>
  allSessionFiles(configDir)
    .filter((file) => !isAgentFile(file))
    .flatMap((file) => ifExists(() => ({ file, modified: fs.statSync(file).mtimeMs })) ?? [])
    .sort((a, b) => b.modified - a.modified);

const pluginKeyIn = ({ enabledPlugins }: JsonObject) =>
  Object.entries(asObject(enabledPlugins) ?? {}).find(([key, isOn]) => key.startsWith('cdce@') && isOn)?.[0];

function pluginLauncher(key: string, { configDir }: State): string {
  const installed = asObject(readObject(path.join(configDir, 'plugins/installed_plugins.json'))?.plugins);
  const root = asString(asObject(asArray(installed?.[key])[0])?.installPath);
  return path.join(root ?? path.join(configDir, 'plugins', key), 'hooks/run.sh');
}

function trial({ values, ownHooks }: SettingsText, state: State): ReturnType<typeof probe> | undefined {
  const plugin = pluginKeyIn(values);
  if (!ownHooks.length && !plugin) return undefined;
  if (values.disableAllHooks) return { problem: '"disableAllHooks" is set in settings.json' };
  if (!ownHooks.length) return probe(pluginLauncher(plugin ?? '', state));
  const isSet = (event: string) => ownHooks.some((hook) => hook.event === event && hook.command === hookCommand(state));
  const lacking = EVENTS.find((event) => !isSet(event));
  return lacking ? { problem: `the ${lacking} hook is missing or altered` } : probe(launcherOf(state));
}

/** The last thing that went wrong before cdce's own code could log it. */
function launcherFailure(state: State): Event[] {
  const file = launcherErrorsOf(state);
  const message = gistOf(ifExists(() => fs.readFileSync(file, 'utf8')) ?? '');
  return message ? [{ kind: 'failed', time: fs.statSync(file).mtime.toISOString(), message }] : [];
}

export const statusOf = (state: State): Promise<Status> =>
  withSettings(state, (settings) => {
    const { values, ownHooks } = settings;
    const tried = trial(settings, state);
    const managed = retentionFor(state.configDir);
    const chosen = managed.setBy ? managed.days : chosenRetention(values);
    const days = chosen ?? CLIENT.retentionDays;
    const expiring = sessionsIn(state).filter(({ modified }) => modified < Date.now() - (days - 7) * DAY_MS).length;
    const events = [...state.events(), ...launcherFailure(state)].sort((a, b) => (a.time < b.time ? -1 : 1)).reverse();
    return {
      on: Boolean(tried),
      installedBy: [
        ...(ownHooks.length ? ['settings' as const] : []),
        ...(pluginKeyIn(values) ? ['plugin' as const] : []),
      ],
      canRun: Boolean(tried && 'program' in tried),
      ...tried,
      retention: { days, isDefault: chosen === undefined, expiring },
      recent: events.filter(({ kind }) => kind !== 'failed').slice(0, MOST_EVENTS),
      failures: events.filter(({ kind }) => kind === 'failed').slice(0, MOST_EVENTS),
    };
  });

/** Checks the latest sessions, as many as a few seconds allow, and counts those that have errors already. */
export async function survey(state: State): Promise<number> {
  const deadline = Date.now() + SURVEY_MS;
  let damaged = 0;
  for (const { file } of sessionsIn(state)) {
    if (Date.now() > deadline) break;
    if (!(await certify(file, state).catch(() => false))) damaged++;
  }
  return damaged;
}
