import { type Draft, readBlock } from '../../engine/draft.ts';
import { type Problem, replacing } from '../../engine/step.ts';
import { asArray, asObject, isObject, type JsonObject } from '../../session/json.ts';
import { isResult, textBlock } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import { citationsAsLinks, flatten, plainText } from '../../session/text/readable.ts';
import { type Check, error } from '../check.ts';
import { keepingAsText } from './as-text.ts';

const STATUSES = new Set(['running', 'completed', 'failed']);

const isSearchResult = ({ type }: Block) => type === 'search_result';

/** A citation counts search results by position, so none outlives one that becomes text. */
function uncite(draft: Draft) {
  for (const block of draft.session.blocks) {
    const citations = block.hasCitations ? asArray(readBlock(block).citations) : [];
    if (!citations.some((citation) => asObject(citation)?.type === 'search_result_location')) continue;
    draft.updateBlock(block, (value) => {
      for (const citation of asArray(value.citations).filter(isObject)) citation.url ??= citation.source;
      citationsAsLinks(value);
    });
  }
}

function statusProblem(block: Block): Problem | undefined {
  if (block.status === undefined) return undefined;
  const isKnown = STATUSES.has(block.status);
  if (isKnown && !('is_error' in readBlock(block))) return undefined;
  const keepOne = (value: JsonObject) => {
    if (isKnown && value.is_error !== true) return delete value.is_error;
    if (value.status === 'error') value.is_error = true;
    return delete value.status;
  };
  const fault = isKnown ? 'both status and is_error' : 'an unknown status';
  return error(block.line, `a tool result has ${fault}, which the API refuses`, {
    action: 'say it in one valid key',
    apply: (draft) => draft.updateBlock(block, keepOne),
  });
}

function contentProblem(block: Block): Problem | undefined {
  const { line, items, isError } = block;
  const becoming = (action: string, content: string) =>
    replacing(block, action, (value) => void Object.assign(value, { content }));
  if (block.malformed) {
    const content = plainText(readBlock(block).content) || '(no output)';
    return error(line, "a tool result's content is neither text nor a list", becoming('keep it as text', content));
  }
  if (isError && block.blank)
    return error(
      line,
      'an error result is empty, which the API refuses',
      becoming('say that the tool failed', 'The tool failed with no output.'),
    );
  const found = items.filter(isSearchResult);
  if (found.length && (isError || items.some((item) => !isSearchResult(item) && !item.blank))) {
    return error(line, 'a tool result holds search results beside other content or an error, which the API refuses', {
      action: 'keep them as text',
      apply(draft) {
        for (const item of found) draft.replaceBlock(item, (value) => flatten({ ...value, url: value.source }));
        uncite(draft);
      },
    });
  }
  if (!isError || items.every((item) => item.type === 'text')) return undefined;
  const repair = replacing(block, 'say in words that the tool failed', ({ is_error, status, ...value }) => [
    { ...value, content: [textBlock('The tool failed:'), ...asArray(value.content)] },
  ]);
  return error(line, 'an error result holds more than text, which the API refuses', repair);
}

export const toolResults: Check = {
  id: 'tool-results',
  phase: 'conversation',
  summary: 'The content of each tool result is what the API allows.',
  cause:
    'An error result is empty or holds more than text, content is neither text nor a list, search results stand beside other content, or `status` comes with `is_error`. A `tool_reference` that the tool list or a gateway does not know fails too, which only a recorded error can show.',
  repair:
    'Says in words that the tool failed, keeping any image, turns other content into text, and keeps one of `status` and `is_error`.',
  clients:
    'Both tested clients send such error results as they are. Clients from 2.1.233 drop stale references to local tools.',
  subjects: ['tool-result', 'tool-reference'],
  *find({ blocks }, { recorded }) {
    const refusesReferences = recorded.some(({ subject }) => subject === 'tool-reference');
    for (const block of blocks) {
      if (block.type === 'tool_reference' && refusesReferences)
        yield error(block.line, 'the recorded error names a tool reference', keepingAsText([block]));
      if (!isResult(block) || block.line.type !== 'user') continue;
      if (!(block.status !== undefined || block.isError || block.malformed || block.items.length)) continue;
      for (const problem of [statusProblem(block), contentProblem(block)]) if (problem) yield problem;
    }
  },
};
