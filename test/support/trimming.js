import { expect } from 'vitest';
import { trim } from '../../src/operations/trim.ts';
import { configDir, read, sentContent } from './harness.js';

/** Trims a file that has to be healthy afterwards. `sent` is what an independent reader finds, as JSON. */
export async function trimmed(file, maxTokens) {
  const result = await trim(file, { configDir: configDir(), maxTokens });
  expect(result).toMatchObject({ verdict: 'healthy', changes: [{ check: 'trim' }] });
  expect(result.after.tokens).toBeLessThanOrEqual(result.maxTokens);
  const blocks = sentContent(read(file)).flat();
  return { ...result, blocks, sent: JSON.stringify(blocks) };
}

/** The paths that the stubs in some JSON name. */
export const stubPaths = (json) =>
  Array.from(json.matchAll(/In full: (.+?) \]/g), ([, path]) => JSON.parse(`"${path}"`));

/** All that the stubs lead to. */
export const shelved = (json) => stubPaths(json).map(read).join('\n');

/** Whether JSON holds a text whole. */
export const holds = (json, text) => json.includes(JSON.stringify(text).slice(1, -1));
