import { branches } from './chain/branches.ts';
import { compaction } from './chain/compaction.ts';
import { hiddenBranch } from './chain/hidden-branch.ts';
import { leafPointer } from './chain/leaf-pointer.ts';
import { lineOrder } from './chain/line-order.ts';
import { parentChain } from './chain/parent-chain.ts';
import { strandedReply } from './chain/stranded-reply.ts';
import { unaccounted } from './chain/unaccounted.ts';
import type { Check } from './check.ts';
import { blockKeys } from './conversation/block-keys.ts';
import { blockTypes } from './conversation/block-types.ts';
import { documents } from './conversation/documents.ts';
import { emptyContent } from './conversation/empty-content.ts';
import { images } from './conversation/images.ts';
import { loneSurrogate } from './conversation/lone-surrogate.ts';
import { messageIds } from './conversation/message-ids.ts';
import { requestSize } from './conversation/request-size.ts';
import { serverTools } from './conversation/server-tools.ts';
import { signedThinking } from './conversation/signed-thinking.ts';
import { toolCalls } from './conversation/tool-calls.ts';
import { toolPairs } from './conversation/tool-pairs.ts';
import { toolResultKeys } from './conversation/tool-result-keys.ts';
import { toolResults } from './conversation/tool-results.ts';
import { trailingThinking } from './conversation/trailing-thinking.ts';
import { brokenLines } from './lines/broken-lines.ts';
import { conflictCopy } from './lines/conflict-copy.ts';
import { conflictMarkers } from './lines/conflict-markers.ts';
import { encoding } from './lines/encoding.ts';
import { bulk } from './metadata/bulk.ts';
import { contextSize } from './metadata/context-size.ts';
import { missingFolder } from './metadata/missing-folder.ts';
import { noConversation } from './metadata/no-conversation.ts';
import { picker } from './metadata/picker.ts';
import { recordedError } from './metadata/recorded-error.ts';
import { retention } from './metadata/retention.ts';
import { slug } from './metadata/slug.ts';
import { staleUsage } from './metadata/stale-usage.ts';
import { syntheticTail } from './metadata/synthetic-tail.ts';
import { timestamps } from './metadata/timestamps.ts';
import { toolDisplay } from './metadata/tool-display.ts';
import { trimmedFiles } from './metadata/trimmed-files.ts';
import { duplicateUuid } from './records/duplicate-uuid.ts';
import { misspelt } from './records/misspelt.ts';
import { recordShape } from './records/record-shape.ts';

/** In the order in which they run: each may count on those before it having been repaired. */
export const CHECKS: readonly Check[] = [
  conflictMarkers,
  brokenLines,
  encoding,
  conflictCopy,
  misspelt,
  recordShape,
  duplicateUuid,
  parentChain,
  lineOrder,
  leafPointer,
  strandedReply,
  hiddenBranch,
  compaction,
  unaccounted,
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
  toolDisplay,
  staleUsage,
  contextSize,
  syntheticTail,
  recordedError,
  picker,
  missingFolder,
  noConversation,
  bulk,
  retention,
  trimmedFiles,
];
