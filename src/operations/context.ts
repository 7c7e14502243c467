import type { Context } from '../api.ts';
import { contextOf } from '../session/context/breakdown.ts';
import { type Input, type InputOptions, withSession } from './input.ts';

/** What fills the context when the session is resumed as it stands. */
export const context = (input: Input, options: InputOptions = {}): Promise<Context> =>
  withSession(input, false, options, async ({ session }) => contextOf(session));
