import type { Diagnosis, WithSubagents } from '../api.ts';
import type { Input } from './input.ts';

/** A session, then its subagents. */
export type Inputs = readonly [Input, ...string[]];

/** Runs on each subagent and then on their session, whose result takes in theirs. */
export async function withSubagents<T extends Diagnosis>(
  [session, ...files]: Inputs,
  run: (input: Input) => Promise<T>,
): Promise<WithSubagents<T>> {
  const subagents: T[] = [];
  for (const file of files) subagents.push(await run(file));
  return { ...(await run(session)), ...(files.length > 0 && { subagents }) };
}
