import { expect, test } from 'vitest';
import { topicsOf } from '../../src/checks/topics.ts';
import { readError } from '../../src/session/api-error/api-error.ts';
import { cdce, cdceJson } from '../support/harness.js';

const ERRORS = {
  'tool-pairs': [
    'messages.4: `tool_use` ids were found without `tool_result` blocks immediately after: toolu_1.',
    'API Error: 400 due to tool use concurrency issues. Run /rewind to recover the conversation.',
    'messages.0.content.0: unexpected `tool_use_id` found in `tool_result` blocks: toolu_1.',
    'API Error: 400 orphaned tool_result in conversation history.',
    'each tool_use must have a single result. Found multiple `tool_result` blocks with id: toolu_1',
    '[Tool result missing]',
  ],
  retention: ['No conversation found with session ID: 1', 'Session not found on disk'],
  'project-folder': ['No conversations found to resume'],
  'context-size': [
    'Prompt is too long',
    'prompt is too long: 201413 tokens > 200000 maximum',
    'Context limit reached · /compact or /clear to continue',
    'Error during compaction: Conversation too long.',
    'Input is too long for requested model.',
  ],
  'signed-thinking': [
    'messages.1.content.4: `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.',
    'messages.413.content.0: Invalid `signature` in `thinking` block',
    'thinking.signature: Field required',
    'each thinking block must contain thinking',
    'Expected `thinking` or `redacted_thinking`, but found `text`.',
  ],
  'trailing-thinking': ['The final block in an assistant message cannot be `thinking`.'],
  picker: ['Session abc was not found.'],
  images: [
    'image exceeds 5 MB maximum',
    'At least one of the image dimensions exceed max allowed size: 8000 pixels',
    'An image in the conversation exceeds the dimension limit for many-image requests (2000px).',
    'Image was too large.',
    'Image does not match the provided media type image/png',
    'Could not process image',
    'No endpoints found that support image input',
  ],
  'empty-content': [
    'messages: text content blocks must be non-empty',
    'cache_control cannot be set for empty text blocks',
    'messages.413: all messages must have non-empty content',
  ],
  'lone-surrogate': [
    'The request body is not valid JSON: no low surrogate in string: line 1 column 413',
    'invalid high surrogate in string',
  ],
  'request-size': ['413 request_too_large', 'API Error: 413', 'Request too large (max 32MB).'],
  'synthetic-tail': ['diagnostics.previous_message_id: must be the `id` from a prior /v1/messages response'],
  documents: [
    'PDF too large (max 100 pages, 20MB).',
    'PDF is password protected.',
    'The PDF file was not valid.',
    'The PDF specified was not valid.',
  ],
  'tool-calls': [
    '`tool_use` ids must be unique',
    'duplicate tool_use ID in conversation history.',
    "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'",
    'tool_use.name: String should have at most 200 characters',
    'tool_use.input: Input should be a valid dictionary',
  ],
  'server-tools': [
    'unexpected `tool_use_id` found in `advisor_tool_result` blocks: srvtoolu_1.',
    'was found without a corresponding `web_fetch_tool_result` block',
    "server_tool_use.name: Input should be 'web_search'",
    'Advisor tool result content could not be processed',
    'Invalid `encrypted_index` in `text` block',
  ],
  'broken-lines': ['JSON Parse error: Unterminated string', 'Failed to resume session 4f2a'],
  compaction: ["Cannot destructure property 'cumulativeDroppedTokens' from null or undefined value"],
  'record-shape': [
    "Cannot read properties of null (reading 'split')",
    "undefined is not an object (evaluating '$.input_tokens')",
    'Failed to resume the conversation.',
    "Failed to resume session: undefined is not an object (evaluating 'w.message.id')",
  ],
  'tool-results': [
    "Tool reference 'x' not found in available tools",
    'tool_reference.tool_name: String should have at most 64 characters',
    'content cannot be empty if `is_error` is true',
  ],
  'tool-result-keys': ['messages.2.content.0.tool_result.content.0.text.uuid: Extra inputs are not permitted'],
  'block-keys': ['messages.1.content.0.text.flags: Extra inputs are not permitted'],
  gateway: ['tools.0.custom.defer_loading: Extra inputs are not permitted'],
  'block-types': [
    "Input tag 'fallback' found using 'type' does not match any of the expected tags: 'server_tool_use', 'tool_reference'",
  ],
  'thinking-wanted': ['The `reasoning_content` in the thinking mode must be passed back to the API.'],
  service: ['Too many tokens, please wait before trying again.'],
  'binary-output': ['The request body is not valid JSON: unexpected end of data'],
  'system-message': ["messages.2: role 'system' must precede an 'assistant' message or end the array"],
};

test.each(Object.entries(ERRORS).flatMap(([id, errors]) => errors.map((error) => [error, id])))(
  '%s leads to %s',
  (error, id) => {
    for (const pasted of [
      error,
      error.replaceAll('`', ''),
      JSON.stringify({ error: { message: error } }),
      error.replaceAll(' ', '\n  '),
    ])
      expect(topicsOf(readError(pasted))[0]?.id).toBe(id);
  },
);

test('an error that lists block types names one check only', () => {
  expect(topicsOf(readError(ERRORS['block-types'][0])).map(({ id }) => id)).toEqual(['block-types']);
});

test('explain gives cause, repair and clients, and admits what it does not know', () => {
  expect(cdce(['explain', 'Prompt', 'is', 'too', 'long']).stdout).toMatch(
    /^context-size[\s\S]*Cause[\s\S]*cdce trim[\s\S]*Clients[\s\S]*stale-usage/,
  );
  expect(cdce(['explain', 'parent-chian'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('parent-chain'),
  });
});

test.each([
  ['my sessions disappeared', 'retention'],
  ['all my chats are gone', 'retention'],
  ['it forgot everything', 'parent-chain'],
  ["Claude doesn't remember what we did", 'parent-chain'],
  ['not in the resume list', 'picker'],
  ["my session doesn't show up", 'picker'],
  ['I renamed the project folder', 'project-folder'],
  ['resume goes back to an old point', 'leaf-pointer'],
  ['it keeps compacting', 'stale-usage'],
  ['resume hangs', 'bulk'],
  ['one bad image broke my session', 'images'],
])('the symptom "%s" leads to %s', (words, id) => {
  expect(cdceJson(['explain', words]).topics[0].id).toBe(id);
});
