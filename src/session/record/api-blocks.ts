/** The content blocks of the Messages API, and the keys that each may carry. */
const keys = (names: string) => new Set(['type', ...names.split(' ')]);
const SERVER_RESULT = keys('tool_use_id content cache_control caller');

export const PERMITTED_KEYS: ReadonlyMap<string, ReadonlySet<string>> = new Map([
  ['text', keys('text cache_control citations')],
  ['image', keys('source cache_control transformations')],
  ['document', keys('source cache_control citations context title')],
  ['search_result', keys('content source title cache_control citations')],
  ['thinking', keys('thinking signature')],
  ['redacted_thinking', keys('data')],
  ['tool_use', keys('id name input cache_control caller toolset_name')],
  ['tool_result', keys('tool_use_id content is_error cache_control status toolset_name')],
  ['server_tool_use', keys('id name input cache_control caller status')],
  ['mcp_tool_use', keys('id name server_name input cache_control')],
  ['mcp_tool_result', keys('tool_use_id content is_error cache_control')],
  ['web_search_tool_result', SERVER_RESULT],
  ['web_fetch_tool_result', SERVER_RESULT],
  ['code_execution_tool_result', SERVER_RESULT],
  ['bash_code_execution_tool_result', SERVER_RESULT],
  ['text_editor_code_execution_tool_result', SERVER_RESULT],
  ['tool_search_tool_result', SERVER_RESULT],
  ['advisor_tool_result', SERVER_RESULT],
  ['container_upload', keys('file_id cache_control')],
  ['tool_reference', keys('tool_name cache_control')],
  ['browser_state', keys('tabs cache_control state_changes')],
  ['mcp_tool_listing', keys('mcp_server_name tools')],
  ['compaction', keys('content encrypted_content signature tool_changes cache_control')],
  ['fallback', keys('from to trigger')],
  ['tool_addition', keys('tool cache_control')],
  ['tool_removal', keys('tool cache_control')],
]);

/** Platform context and safety labels from claude.ai: not the user's words, and never copied anywhere. */
export const PRIVATE_TYPES: ReadonlySet<string> = new Set(['injected_prompt_block', 'flag']);

export const TOOL_ID = /^[a-zA-Z0-9_-]+$/;

interface Typed {
  type: string;
}

export const isThinking = ({ type }: { type?: unknown }) => type === 'thinking' || type === 'redacted_thinking';
export const isCall = ({ type }: { type?: unknown }) => type === 'tool_use';
export const isMedia = ({ type }: { type?: unknown }) => type === 'image' || type === 'document';
export const isResult = ({ type }: Typed) => type === 'tool_result';
export const isServerCall = ({ type }: Typed) => type === 'server_tool_use' || type === 'mcp_tool_use';
export const isServerResult = ({ type }: Typed) => type.endsWith('_tool_result');

export const textBlock = (text: string) => ({ type: 'text', text });
