import { errorAt, lowestLimit } from '../api-error/api-error.ts';
import type { Session } from '../resume/session.ts';
import { isAnthropicModel } from '../resume/vendor.ts';

export const SMALL_WINDOW = 200_000;
const LARGE_WINDOW = 1_000_000;
/** The client summarises at about four fifths of the window, and one turn can add a tenth. */
export const NEAR_SHARE = 0.7;
/** The tokenizer that came with 4.7 makes this many tokens of what was one. */
const NEW_DENSITY = 1.32;

/** 4.5 for `claude-sonnet-4-5-20250929`; undefined for another vendor's model, or an alias. */
function generationOf(model = ''): number | undefined {
  const [, major, minor = 0] = /(?:claude|opus|sonnet|haiku|fable|mythos)-(\d)(?:[-.](\d))?(?!\d)/i.exec(model) ?? [];
  return major ? Number(`${major}.${minor}`) : undefined;
}

/** Tokens for each that `textTokens` counts. With no model named, as in an import, the client takes a new one. */
export function densityOf(model: string | undefined): number {
  if (model && !isAnthropicModel(model)) return 1;
  return (generationOf(model) ?? Number.POSITIVE_INFINITY) >= 4.7 ? NEW_DENSITY : 1;
}

/** The model that a resume goes on with. */
export const modelOf = ({ sent }: Session) => sent.findLast((line) => line.isRealReply && line.model)?.model;

/** The bounds of a context window. The same model can have either size, by the user's plan and settings. */
export interface Window {
  least: number;
  most: number;
  /** The bounds come from the session, and are not just the usual ones. */
  isKnown: boolean;
}

export function windowOf(session: Session): Window {
  const exactly = (tokens: number) => ({ least: tokens, most: tokens, isKnown: true });
  const model = modelOf(session);
  const { sent } = session;
  const since = sent.slice(sent.findLastIndex((line) => line.isRealReply && line.model !== model) + 1);
  // The API refused or counted these for the present model, and the later one stands.
  const refusal = since.findLast((line) => line.apiError && errorAt(line).subject === 'context');
  const later = refusal ? since.slice(since.indexOf(refusal)) : since;
  const counted = later.reduce((most, line) => Math.max(most, line.usage), 0);
  const stated = refusal && lowestLimit([errorAt(refusal)], 'tokens');
  if (stated && stated >= counted) return exactly(stated);

  const generation = generationOf(model);
  // A reply's own tokens can take a full window a little past its size.
  if (model?.endsWith('[1m]') || counted > SMALL_WINDOW * 1.1)
    return { ...exactly(LARGE_WINDOW), isKnown: Boolean(generation) };
  if (!generation) return { ...exactly(SMALL_WINDOW), isKnown: false };
  if (generation < 4.6 || /haiku/i.test(model ?? '')) return exactly(SMALL_WINDOW);
  return generation > 4.6 && !refusal ? exactly(LARGE_WINDOW) : { ...exactly(SMALL_WINDOW), most: LARGE_WINDOW };
}
