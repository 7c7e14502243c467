import stringify from 'fast-json-stable-stringify';
import { type Draft, readBlock } from '../../engine/draft.ts';
import type { Problem } from '../../engine/step.ts';
import { isObject, type JsonObject, tryParse } from '../../session/json.ts';
import { API } from '../../session/limits.ts';
import { isCall, TOOL_ID } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import { apiId } from '../../session/record/ids.ts';
import { toolPairing } from '../../session/resume/exchanges.ts';
import type { Session } from '../../session/resume/session.ts';
import { vendorsOwn } from '../../session/resume/vendor.ts';
import { type Check, error } from '../check.ts';
import { dropping } from './as-text.ts';

function renameCall(draft: Draft, call: Block, results: Block[]) {
  const id = apiId('toolu', draft.newUuid('call', call.line.uuid, call.index));
  draft.updateBlock(call, (block) => Object.assign(block, { id }));
  for (const result of results) draft.updateBlock(result, (block) => Object.assign(block, { tool_use_id: id }));
}

function* idProblems(session: Session): Generator<Problem> {
  const firsts = new Map<string | undefined, Block>();
  const isVendorsOwn = vendorsOwn(session);
  for (const pair of toolPairing(session).pairs) {
    const { call } = pair;
    if (!isCall(call)) continue;
    const isValid = call.id && (TOOL_ID.test(call.id) || isVendorsOwn(call.line));
    const first = firsts.get(call.id);
    if (!first) firsts.set(call.id, call);
    if (isValid && !first) {
      const unnamed = pair.results.find(({ result }) => !result.id)?.result;
      if (unnamed)
        yield error(unnamed.line, 'a tool result does not name its call, which the API refuses', {
          action: "give it the call's id",
          apply: (draft) => draft.updateBlock(unnamed, (block) => Object.assign(block, { tool_use_id: call.id })),
        });
      continue;
    }
    const results = pair.results.map(({ result }) => result);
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
        ? dropping(call, 'remove the copy', 'the same call is sent already')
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
function repairName(block: JsonObject) {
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
    '2.1.114 sends all of these as they are; 2.1.358 repairs some on load. In 2.1.19 and 2.1.20 ids were doubled in the request alone, which an update cures.',
  subjects: ['tool-call'],
  *find(session) {
    const calls = session.blocks.filter((block) => isCall(block) && block.line.isReply);
    yield* idProblems(session);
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
          apply: (draft) => draft.updateBlock(call, repairName),
        });
      }
    }
  },
};
