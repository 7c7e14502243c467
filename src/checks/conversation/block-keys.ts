import { API } from '../../session/limits.ts';
import { isResult } from '../../session/record/api-blocks.ts';
import { BOTH_CLIENTS, type Check, error, note } from '../check.ts';
import { keyList, removingKeys } from './stray-keys.ts';

/** What claude.ai, the Desktop app and other vendors' gateways put on blocks. */
const REFUSED = new Set(
  `start_timestamp stop_timestamp flags uuid citations citations_grouping_mode summaries cut_off truncated
  alternative_display_type hidden thinking_hidden message integration_name integration_icon_url icon_name context
  display_content approval_options approval_key is_mcp_app mcp_server_url structured_content meta cache_control
  file_uuid file_name file_kind preview_url thumbnail_url
  provider_specific_fields thought_signature parsed_output index annotations logprobs partial_json`.split(/\s+/),
);
const TOO_MANY_BREAKPOINTS = /maximum of \d+ blocks with cache_control/i;

export const blockKeys: Check = {
  id: 'block-keys',
  phase: 'conversation',
  summary: 'No other block carries a key that the API refuses.',
  cause:
    'claude.ai, the Desktop app or a gateway stored its own keys on a block. A key that cdce has never heard of is a note, unless it is imported or a recorded error names it.',
  repair: 'Removes the keys. Citations in a foreign form become links.',
  clients: BOTH_CLIENTS,
  errors: new RegExp(
    `^(?!.*(tool_result\\b|\\btools\\.|context_management)).*Extra inputs are not permitted|${TOO_MANY_BREAKPOINTS.source}`,
    'is',
  ),
  *find(session, { recorded }) {
    const named = recorded && /\.(\w+): Extra inputs/.exec(recorded.text)?.[1];
    let hasNoted = false;
    for (const block of session.blocks) {
      if (!block.strayKeys.length || block.owner || isResult(block)) continue;
      const isImported = session.imported.has(block.line);
      const refused = block.strayKeys.filter((key) => isImported || key === named || REFUSED.has(key));
      if (refused.length) {
        yield error(
          block.line,
          `a ${block.type} block carries ${keyList(refused)}; the API answers "Extra inputs are not permitted"`,
          removingKeys([[block, refused]]),
        );
      } else if (!hasNoted) {
        hasNoted = true;
        yield note(
          block.line,
          `cdce does not know the key ${keyList(block.strayKeys)} on a ${block.type} block, and leaves it`,
        );
      }
    }
    const cached = session.blocks.filter((block) => block.cached);
    if (cached.length > (TOO_MANY_BREAKPOINTS.test(recorded?.text ?? '') ? 0 : API.cacheBreakpoints)) {
      const strays = cached.map((block) => [block, ['cache_control']] as const);
      yield error(
        cached[0]?.line,
        `stored cache breakpoints take the request past the API's ${API.cacheBreakpoints}`,
        removingKeys(strays),
      );
    }
  },
};
