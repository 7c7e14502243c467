import stringify from 'fast-json-stable-stringify';
import { type Draft, readBlock } from '../../engine/draft.ts';
import type { Problem } from '../../engine/step.ts';
import { removing } from '../../engine/step.ts';
import { isObject, type JsonObject, tryParse } from '../../session/json.ts';
import { API } from '../../session/limits.ts';
import { isCall, isResult, TOOL_ID } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import { apiId } from '../../session/record/ids.ts';
import type { Session } from '../../session/resume/session.ts';
import { type Check, error } from '../check.ts';

/** Each call with the results that answer it: those with its id, up to the next reply that uses the id again. */
function pairsOf({ exchanges }: Session): Map<Block, Block[]> {
  const pairs = new Map<Block, Block[]>();
  const waiting = new Map<string | undefined, Block[]>();
  for (const { reply, after } of exchanges) {
    const calls = reply.flatMap((line) => line.blocks.filter(isCall));
    for (const call of calls) waiting.set(call.id, []);
    for (const call of calls) {
      waiting.get(call.id)?.push(call);
      pairs.set(call, []);
    }
    for (const result of after.flatMap((line) => line.blocks.filter(isResult))) {
      const queue = waiting.get(result.id) ?? [];
      const call = queue.length > 1 ? queue.shift() : queue[0];
      if (call) pairs.get(call)?.push(result);
    }
  }
  return pairs;
}

function renameCall(draft: Draft, call: Block, results: Block[]) {
  const id = apiId('toolu', draft.newUuid('call', call.line.uuid, call.index));
  draft.updateBlock(call, (block) => Object.assign(block, { id }));
  for (const result of results) draft.updateBlock(result, (block) => Object.assign(block, { tool_use_id: id }));
}

function* idProblems(session: Session, calls: Block[]): Generator<Problem> {
  const firsts = new Map<string | undefined, Block>();
  let pairs: Map<Block, Block[]> | undefined;
  for (const call of calls) {
    const isValid = TOOL_ID.test(call.id ?? '');
    const first = firsts.get(call.id);
    if (!first) firsts.set(call.id, call);
    if (isValid && !first) continue;
    pairs ??= pairsOf(session);
    const results = pairs.get(call) ?? [];
    const message = isValid
      ? 'a tool call reuses an id; the API answers "tool_use ids must be unique"'
      : 'a tool call has an id that the API refuses';
    const isCopy =
      first &&
      !results.length &&
      first.line.messageId === call.line.messageId &&
      stringify(readBlock(first)) === stringify(readBlock(call));
    yield error(
      call.line,
      message,
      isCopy
        ? removing([call], 'remove the copy')
        : { action: 'give it and its result a new id', apply: (draft) => renameCall(draft, call, results) },
    );
  }
}

function inputObject(input: unknown): JsonObject {
  const parsed = typeof input === 'string' ? tryParse(input) : undefined;
  if (isObject(parsed)) return parsed;
  return input === undefined || input === null || input === '' ? {} : { input };
}

/** A name this long is usually a whole command, so it moves into the input. */
function mendName(block: JsonObject) {
  const name = typeof block.name === 'string' ? block.name : '';
  block.name = /^[\w-]{1,64}/.exec(name)?.[0] ?? 'unknown_tool';
  if (name && isObject(block.input)) block.input = { ...block.input, original_tool_name: name };
}

export const toolCalls: Check = {
  id: 'tool-calls',
  phase: 'conversation',
  summary: 'Each tool call has a unique, well-formed id, a name, and an object for its input.',
  cause:
    "Another provider's ids were stored, a call was written twice, or the model put a whole command in the name or a string in the input.",
  repair:
    'Renames a call together with its result, removes an exact copy, shortens the name, and parses or wraps the input. Nothing that the call said is dropped.',
  clients:
    '2.1.114 sends all of these as they are; 2.1.358 mends some on load. In 2.1.19 and 2.1.20 ids were doubled in the request alone, which an update cures.',
  errors: /tool_use ids must be unique|duplicate tool_use ID|(?<!server_)tool_use\.(id|name|input)\b/i,
  *find(session) {
    const calls = session.blocks.filter((block) => isCall(block) && block.line.isReply);
    yield* idProblems(session, calls);
    for (const call of calls) {
      if (call.malformed) {
        yield error(
          call.line,
          'a tool call\'s input is not an object; the API answers "Input should be a valid dictionary"',
          {
            action: 'make it one',
            apply: (draft) =>
              draft.updateBlock(call, (block) => Object.assign(block, { input: inputObject(block.input) })),
          },
        );
      }
      if (!call.name || call.name.length > API.toolNameLength) {
        const message = `a tool call has ${call.name ? `a name over ${API.toolNameLength} characters` : 'no name'}, which the API refuses`;
        yield error(call.line, message, {
          action: call.name ? 'shorten it' : 'name it unknown_tool',
          apply: (draft) => draft.updateBlock(call, mendName),
        });
      }
    }
  },
};
