import path from 'node:path';
import type { JsonObject } from '../session/json.ts';
import { CLIENT } from '../session/limits.ts';
import { readObject } from './json-folder.ts';
import { isMissing, isOnNetwork, namesIn } from './projects.ts';

export const settingsFile = (configDir: string) => path.join(configDir, 'settings.json');

export const chosenRetention = ({ cleanupPeriodDays: days }: JsonObject) =>
  Number.isNaN(Number(days ?? undefined)) ? undefined : Number(days);

const MANAGED: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

export interface Retention {
  /** How long the client keeps a session that is not used. */
  days: number;
  /** The same for one of Claude Desktop's. */
  desktopDays: number;
  /** The file that sets `days`, where it overrides the user's own settings. */
  setBy?: string | undefined;
}

/** By the settings that apply in a project: managed ones, then its local and its shared ones, then the user's. */
export function retentionFor(
  configDir: string,
  project?: string,
  managedDir = MANAGED[process.platform] ?? '/etc/claude-code',
): Retention {
  const dropIns = path.join(managedDir, 'managed-settings.d');
  const managed = [
    path.join(configDir, 'remote-settings.json'),
    ...namesIn(dropIns)
      .flatMap((name) => (name.endsWith('.json') ? path.join(dropIns, name) : []))
      .reverse(),
    path.join(managedDir, 'managed-settings.json'),
  ];
  const isHere = project && !isOnNetwork(project) && !isMissing(project);
  const local = isHere
    ? ['settings.local.json', 'settings.json'].map((name) => path.join(project, '.claude', name))
    : [];
  const own = settingsFile(configDir);
  const firstOf = (files: string[], key: string) =>
    files.map((file) => ({ file, days: Number(readObject(file)?.[key]) })).find(({ days }) => days > 0);
  const chosen = firstOf([...managed, ...local, own], 'cleanupPeriodDays');
  const days = chosen?.days ?? CLIENT.retentionDays;
  const desktop = firstOf([...managed, own], 'desktopSessionCleanupPeriodDays')?.days ?? Number.POSITIVE_INFINITY;
  const isManaged = chosen && managed.includes(chosen.file);
  return {
    days,
    desktopDays: isManaged ? days : Math.max(days, desktop),
    setBy: chosen?.file === own ? undefined : chosen?.file,
  };
}
