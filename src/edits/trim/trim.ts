import type { Draft } from '../../engine/draft.ts';
import type { Edit } from '../../engine/step.ts';
import { scaleOf, tokensOf, untrimmedTokensOf } from '../../session/context/size.ts';
import type { JsonObject } from '../../session/json.ts';
import { apiId, deriveUuid } from '../../session/record/ids.ts';
import { Line } from '../../session/record/line.ts';
import { messageOf, usageOf } from '../../session/record/record.ts';
import { TRIM_KEY, trimMarkOf } from '../../session/record/trim-mark.ts';
import { isWithAnotherVendor } from '../../session/resume/vendor.ts';
import { count, number } from '../../session/text/words.ts';
import { type Budget, tokensFor } from './budget.ts';
import { untrim } from './earlier-trim.ts';
import { type Fitted, fitToBudget } from './fit.ts';
import type { Shelf } from './shelf.ts';
import { outerCopyOf } from './shortened.ts';

export interface TrimOptions {
  budget: Budget;
  shelf: Shelf;
  /** Trim even a session that fits. */
  isForced?: boolean;
  /** Artifacts by name, for a digest. */
  made?: readonly string[];
}

/**
 * The lines are written again under new ids, and not named by the boundary. 2.1.114 drops the parallel results of a
 * named tail, and copies can be shortened while the history stays as it is. They carry no usage or cost, since people
 * add those up from the file.
 */
function appendCopies(draft: Draft, lines: readonly Line[], summary: JsonObject): JsonObject {
  const copied = new Map<unknown, string>();
  let [last, remarks] = [summary, 0];
  for (const line of lines) {
    const { isCompactSummary: _, requestId: _id, costUSD: _cost, ...record }: JsonObject = outerCopyOf(line);
    // A fold between two parts of a reply makes two replies of them.
    if (line.type === 'user' && !line.hasResult) remarks++;
    if (line.isReply) {
      const id = apiId('msg', deriveUuid(String(summary.uuid), line.messageId ?? line.uuid, remarks));
      Object.assign(messageOf(record), { id, usage: usageOf(0) });
    }
    const uuid = draft.newUuid('copy', String(summary.uuid));
    copied.set(line.uuid, uuid);
    if (record.sourceToolAssistantUUID) record.sourceToolAssistantUUID = copied.get(record.sourceToolAssistantUUID);
    const mark = { ...trimMarkOf(record), of: line.uuid };
    last = { ...record, parentUuid: last.uuid, uuid, timestamp: summary.timestamp, [TRIM_KEY]: mark };
    draft.append(last);
  }
  return last;
}

function appendCompaction(draft: Draft, leaf: Line, fitted: Fitted): void {
  const { session } = draft;
  const { factor, isRecorded } = scaleOf(session);
  const compactMetadata = { trigger: 'manual', preTokens: untrimmedTokensOf(session) };
  const boundary = draft.newRecord(leaf, null, {
    logicalParentUuid: leaf.uuid,
    type: 'system',
    subtype: 'compact_boundary',
    content: 'Conversation compacted',
    level: 'info',
    compactMetadata,
    [TRIM_KEY]: { scale: factor, basis: isRecorded ? 'recorded' : 'text' },
  });
  const summary = draft.newRecord(leaf, boundary.uuid, {
    type: 'user',
    message: { role: 'user', content: fitted.summary },
    isCompactSummary: true,
    isVisibleInTranscriptOnly: true,
    [TRIM_KEY]: {},
  });
  Object.assign(compactMetadata, { postTokens: tokensOf(session, [Line.of(summary, 0), ...fitted.lines]) });
  draft.append(boundary);
  draft.append(summary);
  const last = appendCopies(draft, fitted.lines, summary);
  if (session.pointer) draft.pointAt(last.uuid, leaf);
}

/** Makes an over-long session fit by appending a compaction and a shorter copy. What was said stays in the file as it is. */
export const trimEdit = ({ budget, shelf, made, isForced }: TrimOptions): Edit => ({
  id: 'trim',
  *plan(session) {
    const [tokens, maxTokens] = [tokensOf(session, session.sent), tokensFor(budget, session)];
    if (!session.leaf || (tokens <= maxTokens && !isForced)) return;
    const conversation = untrim(session, session.leaf.line);
    const fitted = fitToBudget(conversation.lines, {
      budget: maxTokens / scaleOf(session).factor,
      keepsThinking: isWithAnotherVendor(session),
      shelf,
      made,
    });
    yield {
      line: session.leaf.line,
      message:
        tokens <= maxTokens
          ? 'the files of the last trim are gone'
          : `about ${count(tokens, 'token')}, over the budget of ${number(maxTokens)}`,
      action: fitted.isDigested
        ? 'append a digest and the latest turns, since the dialogue alone is too long'
        : 'append a shorter copy that keeps every prompt and reply',
      apply(draft) {
        draft.release(
          session.sent,
          `${fitted.isDigested ? 'the digest and the transcript stand' : 'the copy stands'} for them`,
        );
        conversation.takeOutEarlier?.(draft);
        appendCompaction(draft, conversation.leaf, fitted);
      },
    };
  },
});
