import { expect } from 'vitest';
import { diagnose, repair } from '../../src/index.ts';
import { sentContent, session } from './harness.js';
import { linesChanged } from './session-builder.js';

/** Repairs the session that `write` makes, and demands that the result is healthy and final. */
export async function repaired(write, options) {
  const s = session('repaired', write);
  const { findings } = await diagnose(s.bytes);
  const { output, ...result } = await repair(s.bytes, options);
  const again = await repair(output);
  expect(again).toMatchObject({ verdict: 'healthy', changes: [] });
  expect(result.findings.map(({ message }) => message)).toEqual(again.findings.map(({ message }) => message));
  return {
    s,
    output,
    faults: findings.filter(({ severity }) => severity !== 'note').map(({ check }) => check),
    changed: linesChanged(s.bytes, output),
    blocks: sentContent(output).flat(),
  };
}

export async function expectUntouched(write) {
  expect(await repaired(write)).toMatchObject({ faults: [], changed: [] });
}

export const typesOf = (blocks) => blocks.map(({ type }) => type);
