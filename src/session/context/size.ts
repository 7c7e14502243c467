import { asObject } from '../json.ts';
import type { Line } from '../record/line.ts';
import { trimMarkOf } from '../record/trim-mark.ts';
import { sumTokens } from '../resume/sent.ts';
import type { Session } from '../resume/session.ts';
import { densityOf, modelOf } from './models.ts';

/** Growth further from the estimate than this has another cause: tools loaded, thinking dropped, content pruned. */
const MOST_MISS = 2.5;
/** How many tokens' worth of evidence the starting guess counts as: from the model's name, or from before a trim. */
const GUESS_TOKENS = 500;
const INHERITED_TOKENS = 20_000;

/** What turns a line's estimate into tokens as this session's model counts them. */
export interface Scale {
  factor: number;
  /** It rests mostly on the API's counts. */
  isRecorded: boolean;
}

/** The API's counts, and the estimates, for what the conversation grew by from one request to the next. */
function recordedGrowth({ sent }: Session, density: number) {
  const total = { counted: 0, estimated: 0 };
  let last: Line | undefined;
  let estimate = 0;
  for (const line of sent) {
    if (line.isRealReply && line.usage && line.messageId !== last?.messageId) {
      const growth = last && last.model === line.model ? inputOf(line) - inputOf(last) : 0;
      const ratio = growth / (estimate * density);
      if (ratio < MOST_MISS && ratio > 1 / MOST_MISS && densityOf(line.model) === density) {
        total.counted += growth;
        total.estimated += estimate;
      }
      [last, estimate] = [line, 0];
    }
    if (line.apiError === undefined) estimate += line.tokens;
  }
  return total;
}

const inputOf = (line: Line) => line.usage - line.outputTokens;

/** What a trim noted on its boundary, if the conversation starts at one. */
function trimNote({ path }: Session) {
  const boundary = path[0]?.line.isBoundary ? path[0].line.peek() : {};
  const { scale, basis } = trimMarkOf(boundary) ?? {};
  const { preTokens, postTokens } = asObject(boundary.compactMetadata) ?? {};
  if (typeof scale !== 'number' || !(scale > 0)) return undefined;
  return { scale, isRecorded: basis === 'recorded', freed: Number(preTokens) - Number(postTokens) || 0 };
}

function measureScale(session: Session): Scale {
  const density = densityOf(modelOf(session));
  const { counted, estimated } = recordedGrowth(session, density);
  // Copies carry no usage, so what the trimmed lines showed is handed down.
  const note = trimNote(session);
  const [guess, weight] = [note?.scale ?? density, note?.isRecorded ? INHERITED_TOKENS : GUESS_TOKENS];
  const factor = Number(((counted + guess * weight) / (estimated + weight)).toFixed(3));
  return { factor, isRecorded: Boolean(note?.isRecorded) || estimated > weight };
}

export const scaleOf = (session: Session) => session.derived(measureScale);

/** The size of what a resume sends, or of some lines. Every figure that cdce shows comes from here. */
export const tokensOf = (session: Session, lines = session.resumed) =>
  Math.round(sumTokens(lines) * scaleOf(session).factor);

/** The size that the conversation would have, had it not been trimmed. */
export const untrimmedTokensOf = (session: Session) =>
  tokensOf(session, session.sent) + (trimNote(session)?.freed ?? 0);
