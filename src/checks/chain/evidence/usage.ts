import { asObject, type JsonObject } from '../../../session/json.ts';
import { isThinking } from '../../../session/record/api-blocks.ts';
import type { Line } from '../../../session/record/line.ts';
import { messageOf } from '../../../session/record/record.ts';
import type { Node } from '../../../session/resume/tree.ts';

/** How far to look for a reply with `usage`. */
const MOST_STEPS = 300;

/** A reply's own record of its request, and what lies between it and a place in the chain. */
export interface Meter {
  /** The tokens that the model was sent. */
  input: number;
  output: number;
  /** The start of the request that was read from the cache, and the start that the cache held afterwards. */
  cacheRead: number;
  cached: number;
  /** The estimate of the messages in between, and of the attachments, many of which are never sent. */
  between: number;
  attached: number;
  /** Thinking that the API may have dropped from later requests. */
  thinking: number;
}

type Stretch = Pick<Meter, 'between' | 'attached'>;

const NOTHING: Stretch = { between: 0, attached: 0 };

const past = ({ between, attached }: Stretch, { line }: Node): Stretch =>
  line.isSpoken ? { between: between + line.tokens, attached } : { between, attached: attached + line.tokens };

/** Each break weighs the same few replies, and reading one again costs a system call. */
const usages = new WeakMap<Line, JsonObject>();

function meterOf(line: Line, stretch: Stretch): Meter {
  const usage = usages.get(line) ?? asObject(messageOf(line.peek()).usage) ?? {};
  usages.set(line, usage);
  const [read = 0, written = 0, output = 0] = [
    usage.cache_read_input_tokens,
    usage.cache_creation_input_tokens,
    usage.output_tokens,
  ].map((tokens) => (typeof tokens === 'number' ? tokens : 0));
  return {
    input: line.usage - output,
    output,
    cacheRead: read,
    cached: written && read + written,
    ...stretch,
    thinking: 0,
  };
}

const isMetered = ({ line }: Node) => line.usage > 0 && line.isRealReply;

/** The first reply at or below a node. */
export function meterBelow(top: Node): Meter | undefined {
  const pending = [{ node: top, stretch: NOTHING }];
  for (const { node, stretch } of pending) {
    if (isMetered(node)) return meterOf(node.line, stretch);
    if (pending.length > MOST_STEPS) break;
    for (const child of node.children) if (child !== top) pending.push({ node: child, stretch: past(stretch, node) });
  }
  return undefined;
}

/** The last reply at or above a node. */
export function meterAbove(start: Node, parentOf: (node: Node) => Node | undefined): Meter | undefined {
  let meter: Meter | undefined;
  let stretch = NOTHING;
  let node: Node | undefined = start;
  for (let steps = 0; node && steps < MOST_STEPS && !node.line.isBoundary; steps++, node = parentOf(node)) {
    if (!meter && isMetered(node))
      meter = meterOf(node.line, node.line.blocks.some(isThinking) ? stretch : past(stretch, node));
    else if (!meter) stretch = past(stretch, node);
    if (meter && node.line.blocks.some(isThinking)) meter.thinking += node.line.tokens;
    if (meter && node.line.isTyped) break;
  }
  return meter;
}

/**
 * How the request `after` squares with having followed the request `before`.
 * `exact`: the cache shows it. `short`: it is too small to hold all that. `long`: it is larger than the lines explain.
 */
export type Fit = 'exact' | 'fits' | 'short' | 'long' | 'unknown';

/** The estimate errs high, by at most this factor. */
const ESTIMATE_SHARE = 0.15;
/** Reminders that the client adds to a request and does not store. */
const UNSTORED_TOKENS = 1500;

export function fitOf(before: Meter | undefined, after: Meter | undefined): Fit {
  // A gateway that reports the same figure for every request says nothing.
  if (!before || !after || (before.input === after.input && !before.cached)) return 'unknown';
  const growth = after.input - before.input;
  const estimate = before.between + after.between;
  if (growth < estimate * ESTIMATE_SHARE - before.thinking) return 'short';
  if (before.cached && after.cacheRead === before.cached) return 'exact';
  return growth > before.output + (estimate + before.attached + after.attached) * 2 + UNSTORED_TOKENS ? 'long' : 'fits';
}

/** Whether the lines in between account for all the growth, with nothing left over for a turn more. */
export const isTight = (before: Meter | undefined, after: Meter | undefined) =>
  before !== undefined &&
  after !== undefined &&
  after.input - before.input <= before.output + before.between + before.attached + after.between + after.attached;
