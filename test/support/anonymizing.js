import { expect } from 'vitest';
import { anonymize, diagnose } from '../../src/index.ts';
import { recordsOf } from './harness.js';

export const copyOf = async (bytes) => Buffer.from((await anonymize(bytes)).output);
export const copiedRecords = async ({ bytes }) => recordsOf(await copyOf(bytes));

/** All that `doctor` says of a file, but for its wording. */
export async function faultsOf(bytes, options) {
  const { findings, messages } = await diagnose(bytes, options);
  return {
    messages,
    findings: findings.map(({ check, severity, line, fixable }) => ({ check, severity, line, fixable })),
  };
}

/** The copy, once it is shown to have the faults of the original. */
export async function faithfulCopy(bytes) {
  const copy = await copyOf(bytes);
  expect(await faultsOf(copy)).toEqual(await faultsOf(bytes));
  return copy;
}

/** As someone would read it who joins split lines and decodes UTF-16 and escapes. */
export const readable = (bytes) =>
  String(bytes)
    .replace(/[\0\r\n]/g, '')
    .replace(/\\+u([\da-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
