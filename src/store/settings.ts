import path from 'node:path';
import type { JsonObject } from '../session/json.ts';
import { CLIENT } from '../session/limits.ts';
import { readObject } from './shelf.ts';

export const settingsFile = (configDir: string) => path.join(configDir, 'settings.json');

export const chosenRetention = ({ cleanupPeriodDays: days }: JsonObject) =>
  typeof days === 'number' ? days : undefined;

/** How long the client keeps a session that is not used. */
export const retentionDays = (configDir: string) =>
  chosenRetention(readObject(settingsFile(configDir)) ?? {}) || CLIENT.retentionDays;
