import { type Draft, readBlock } from '../../engine/draft.ts';
import type { Edit } from '../../engine/step.ts';
import { asObject, asString, type JsonObject } from '../../session/json.ts';
import { isThinking } from '../../session/record/api-blocks.ts';
import { apiId, deriveUuid } from '../../session/record/ids.ts';
import type { Line } from '../../session/record/line.ts';
import { contentOf, messageOf, setContent, usageOf } from '../../session/record/record.ts';
import { textTokens } from '../../session/record/tokens.ts';
import { Refusal } from '../../session/refusal.ts';
import type { Session } from '../../session/resume/session.ts';
import { isWithAnotherVendor } from '../../session/resume/vendor.ts';
import { count, number } from '../../session/text/words.ts';
import { digestOf } from './digest.ts';
import { keptTail } from './kept-tail.ts';

export const SMALLEST_BUDGET = 1000;
/** Part of the budget stays free, or the client would compact again after a turn or two. */
const FILLED_SHARE = 0.7;
const DIGEST_SHARE = 0.15;
const MOST_DIGEST_TOKENS = 12_000;
const WRITING_TOOLS = new Set(['Write', 'Edit', 'MultiEdit', 'NotebookEdit']);

export interface TrimOptions {
  maxTokens: number;
  /** Where the caller puts the Markdown transcript of the history. */
  transcriptPath: string;
  /** Artifacts by name. Without it, the files that the session wrote are listed. */
  made?: readonly string[];
}

function writtenFiles(session: Session): string[] {
  const inputs = session.blocks
    .filter((block) => WRITING_TOOLS.has(block.name ?? ''))
    .map((block) => asObject(readBlock(block).input));
  return [...new Set(inputs.flatMap((input) => asString(input?.file_path ?? input?.notebook_path) ?? []))];
}

/**
 * The tail is written again under new ids, and not named by the boundary. 2.1.114 drops the parallel results of a
 * named tail, and copies can lose their thinking and usage, or be shortened, while the history stays as it is.
 */
function appendCopies(draft: Draft, tail: readonly Line[], summary: JsonObject): JsonObject {
  const copied = new Map<unknown, unknown>();
  const keepsThinking = isWithAnotherVendor(draft.session);
  let last = summary;
  for (const line of tail) {
    const record = line.read();
    if (line.isReply) {
      const content = contentOf(record).filter(
        (_, at) => keepsThinking || !isThinking(line.blocks[at] ?? { type: '' }),
      );
      if (!content.length) continue;
      setContent(record, content);
      const id = apiId('msg', deriveUuid(String(summary.uuid), line.messageId ?? line.uuid));
      Object.assign(messageOf(record), { id, usage: usageOf(0) });
    }
    copied.set(record.uuid, draft.newUuid('copy', String(summary.uuid)));
    if (record.sourceToolAssistantUUID) record.sourceToolAssistantUUID = copied.get(record.sourceToolAssistantUUID);
    delete record.isCompactSummary;
    last = { ...record, parentUuid: last.uuid, uuid: copied.get(record.uuid), timestamp: summary.timestamp };
    draft.append(last);
  }
  return last;
}

function appendCompaction(draft: Draft, leaf: Line, { maxTokens, transcriptPath, made }: TrimOptions) {
  const { session } = draft;
  const digest = digestOf({
    history: session.sent,
    made: made ?? writtenFiles(session),
    transcriptPath,
    maxTokens: Math.min(maxTokens * DIGEST_SHARE, MOST_DIGEST_TOKENS),
  });
  const boundary = draft.newRecord(leaf, null, {
    logicalParentUuid: leaf.uuid,
    type: 'system',
    subtype: 'compact_boundary',
    content: 'Conversation compacted',
    level: 'info',
    compactMetadata: { trigger: 'manual', preTokens: session.tokens },
  });
  const summary = draft.newRecord(leaf, boundary.uuid, {
    type: 'user',
    message: { role: 'user', content: digest },
    isCompactSummary: true,
    isVisibleInTranscriptOnly: true,
  });
  draft.append(boundary);
  draft.append(summary);
  const last = appendCopies(
    draft,
    keptTail(session, Math.floor(maxTokens * FILLED_SHARE) - textTokens(digest)),
    summary,
  );
  if (session.pointer) draft.pointAt(last.uuid, leaf);
  draft.release(session.sent, 'the digest and the transcript stand for them');
}

export function assertBudget(maxTokens: number): void {
  if (!(maxTokens >= SMALLEST_BUDGET))
    throw new Refusal(`--max-tokens must be a number of at least ${number(SMALLEST_BUDGET)}`);
}

/** Makes an over-long session fit by appending a compaction. No line of the history is touched. */
export const trimEdit = (options: TrimOptions): Edit => ({
  id: 'trim',
  *plan({ tokens, leaf }) {
    if (!leaf || tokens <= options.maxTokens) return;
    yield {
      line: leaf.line,
      message: `about ${count(tokens, 'token')}, over the budget of ${number(options.maxTokens)}`,
      action: 'append a digest and the latest turns',
      apply: (draft) => appendCompaction(draft, leaf.line, options),
    };
  },
});
