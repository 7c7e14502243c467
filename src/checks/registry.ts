import { blockKeys } from './block-keys.ts';
import { blockTypes } from './block-types.ts';
import { branches } from './branches.ts';
import { brokenLines } from './broken-lines.ts';
import { bulk } from './bulk.ts';
import type { Check } from './check.ts';
import { compaction } from './compaction.ts';
import { contextSize } from './context-size.ts';
import { documents } from './documents.ts';
import { duplicateUuid } from './duplicate-uuid.ts';
import { emptyContent } from './empty-content.ts';
import { encoding } from './encoding.ts';
import { images } from './images.ts';
import { leafPointer } from './leaf-pointer.ts';
import { loneSurrogate } from './lone-surrogate.ts';
import { messageIds } from './message-ids.ts';
import { noConversation } from './no-conversation.ts';
import { parentChain } from './parent-chain.ts';
import { picker } from './picker.ts';
import { recordShape } from './record-shape.ts';
import { recordedError } from './recorded-error.ts';
import { requestSize } from './request-size.ts';
import { retention } from './retention.ts';
import { serverTools } from './server-tools.ts';
import { signedThinking } from './signed-thinking.ts';
import { slug } from './slug.ts';
import { staleUsage } from './stale-usage.ts';
import { strandedReply } from './stranded-reply.ts';
import { syntheticTail } from './synthetic-tail.ts';
import { timestamps } from './timestamps.ts';
import { toolCalls } from './tool-calls.ts';
import { toolPairs } from './tool-pairs.ts';
import { toolResultKeys } from './tool-result-keys.ts';
import { toolResults } from './tool-results.ts';
import { trailingThinking } from './trailing-thinking.ts';

/** In the order in which they run: each may count on those before it having been repaired. */
export const CHECKS: readonly Check[] = [
  encoding,
  brokenLines,
  recordShape,
  duplicateUuid,
  compaction,
  parentChain,
  leafPointer,
  strandedReply,
  branches,
  loneSurrogate,
  blockTypes,
  serverTools,
  messageIds,
  toolCalls,
  toolPairs,
  toolResults,
  toolResultKeys,
  blockKeys,
  documents,
  images,
  requestSize,
  emptyContent,
  signedThinking,
  trailingThinking,
  timestamps,
  slug,
  staleUsage,
  contextSize,
  syntheticTail,
  recordedError,
  picker,
  noConversation,
  bulk,
  retention,
];
