import fs from 'node:fs';
import { deliver } from '../operations/deliver.ts';
import { readRange } from '../session/file/source.ts';
import { Refusal } from '../session/refusal.ts';
import { JsonFolder } from '../store/json-folder.ts';
import { type OpenFile, withFile } from '../store/open-file.ts';
import { chosenRetention, settingsFile } from '../store/settings.ts';
import { discard } from './copy.ts';
import { hookCommand, installLauncher, launcherErrorsOf, launcherOf } from './launcher.ts';
import { EVENTS, SettingsText } from './settings-text.ts';
import type { State } from './state.ts';

export const KEPT_DAYS = 3650;

/** Runs `edit`, and writes the settings if it changed them. */
export function withSettings<T>({ configDir }: State, edit: (settings: SettingsText) => T | Promise<T>): Promise<T> {
  const file = settingsFile(configDir);
  const run = async (replaces?: OpenFile) => {
    const bytes = replaces ? readRange(replaces.whole) : Buffer.alloc(0);
    const before = String(bytes).trim() ? String(bytes) : '{}\n';
    if (!Buffer.from(String(bytes)).equals(bytes))
      throw new Refusal(`${file}: not UTF-8. It was not touched; save it as UTF-8 first`);
    const settings = new SettingsText(before, file);
    const result = await edit(settings);
    if (settings.text !== before)
      await deliver('guard', { configDir, isUndoable: false }, (delivery) =>
        delivery.file(file, [Buffer.from(settings.text)], { replaces }),
      );
    return result;
  };
  return fs.existsSync(file) ? withFile(file, run) : run();
}

/** What `off` needs to know to leave the settings as `on` found them. */
const notesOf = ({ folder }: State) => new JsonFolder<{ emptyHolders: string[] }>(folder);

export const switchOn = (state: State) =>
  withSettings(state, async (settings) => {
    await installLauncher(state);
    const [command, own] = [hookCommand(state), settings.ownHooks];
    const raisesRetention = chosenRetention(settings.values) === undefined;
    if (raisesRetention) settings.set('cleanupPeriodDays', KEPT_DAYS);
    const isInPlace =
      own.length === EVENTS.length &&
      EVENTS.every((event) => own.some((hook) => hook.event === event && hook.command === command));
    if (isInPlace) return { isChanged: false, raisesRetention };
    settings.removeHooks(notesOf(state).get('install')?.emptyHolders ?? []);
    notesOf(state).update('install', { emptyHolders: settings.emptyHolders });
    for (const event of EVENTS) settings.addHook(event, command);
    return { isChanged: true, raisesRetention };
  });

export async function switchOff(state: State) {
  const isChanged = await withSettings(state, (settings) => {
    const wasOn = settings.ownHooks.length > 0;
    settings.removeHooks(notesOf(state).get('install')?.emptyHolders ?? []);
    return wasOn;
  });
  if (!isChanged) return { isChanged };
  // Without its record a watcher ends, and without the script a running client's hooks do nothing.
  for (const part of [launcherOf(state), launcherErrorsOf(state), state.clients.folder])
    fs.rmSync(part, { recursive: true, force: true });
  for (const [, { copy, origin }] of state.due.entries()) discard(copy ?? origin?.copy, state);
  fs.rmSync(state.due.folder, { recursive: true, force: true });
  notesOf(state).delete('install');
  return { isChanged };
}
