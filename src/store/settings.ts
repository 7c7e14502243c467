import path from 'node:path';
import type { JsonObject } from '../session/json.ts';
import { CLIENT } from '../session/limits.ts';
import { readObject } from './json-folder.ts';

export const settingsFile = (configDir: string) => path.join(configDir, 'settings.json');

export const chosenRetention = ({ cleanupPeriodDays: days }: JsonObject) =>
  Number.isNaN(Number(days ?? undefined)) ? undefined : Number(days);

/** How long the client keeps a session that is not used. */
export const retentionDays = (configDir: string) =>
  chosenRetention(readObject(settingsFile(configDir)) ?? {}) || CLIENT.retentionDays;
