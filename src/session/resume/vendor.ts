import { errorAt, standingErrors } from '../api-error/api-error.ts';
import type { Line } from '../record/line.ts';
import type { Session } from './session.ts';

/** Gateways and clouds wrap Anthropic's model names in their own, or use an alias. */
export const isAnthropicModel = (model: string) => /claude|anthropic|opus|sonnet|haiku|fable|^arn:/i.test(model);

const namesModel = (line: Line) => line.isRealReply && line.model;

export const isForeignReply = (line: Line) => Boolean(namesModel(line)) && !isAnthropicModel(line.model ?? '');

/** An error asked for thinking to be sent back, and the session has not changed models since. */
export function isThinkingDemanded({ sent }: Session): boolean {
  const at = sent.findLastIndex((line) => line.apiError && /^thinking(-wanted)?$/.test(errorAt(line).subject ?? ''));
  const line = sent[at];
  if (!line || errorAt(line).subject === 'thinking') return false;
  const model = sent.slice(0, at).findLast(namesModel)?.model;
  return sent.slice(at).every((later) => !namesModel(later) || later.model === model);
}

/**
 * The session is with a vendor other than Anthropic, which may demand its thinking back. The latest reply's model shows
 * that, or such a demand does, since a gateway can answer under any name.
 */
export function isWithAnotherVendor(session: Session): boolean {
  const last = session.sent.findLast(namesModel);
  return (last !== undefined && isForeignReply(last)) || isThinkingDemanded(session);
}

/** Tells the replies that Anthropic's rules do not bind: another vendor's, while it serves the session with no complaint. */
export function vendorsOwn(session: Session): (line: Line) => boolean {
  let isContent: boolean | undefined;
  return (line) => {
    if (!isForeignReply(line) || session.imported.has(line)) return false;
    isContent ??=
      isWithAnotherVendor(session) &&
      !standingErrors(session, 'key', 'block-type', 'tool-call', 'server-tool', 'trailing-thinking').length;
    return isContent;
  };
}
