import { readBlock } from '../../engine/draft.ts';
import type { RecordedError } from '../../session/api-error/api-error.ts';
import { API } from '../../session/limits.ts';
import { isResult, PERMITTED_KEYS } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import { vendorsOwn } from '../../session/resume/vendor.ts';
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
/** Keys of Anthropic's API that others refuse, and that a block can do without. */
const OPTIONAL = 'cache_control caller citations context is_error status title toolset_name transformations'.split(' ');

/** The block's keys that an error names. Where it names block types too, it means only those. */
function namedKeys(block: Block, errors: readonly RecordedError[]): string[] {
  return errors.flatMap(({ names }) => {
    const keys = [...block.strayKeys, ...OPTIONAL].filter((key) => names.has(key));
    if (!keys.length || (!names.has(block.type) && [...names].some((name) => PERMITTED_KEYS.has(name)))) return [];
    const value = readBlock(block);
    return keys.filter((key) => key in value);
  });
}

export const blockKeys: Check = {
  id: 'block-keys',
  phase: 'conversation',
  summary: 'No other block carries a key that the API refuses.',
  cause:
    'claude.ai, the Desktop app or a gateway stored its own keys on a block. A key that cdce has never heard of is a note, unless it is imported or a recorded error names it. Such an error can also name a key that only Anthropic takes, such as `caller`.',
  repair: 'Removes the keys. Citations in a foreign form become links.',
  clients: BOTH_CLIENTS,
  subjects: ['key', 'result-key', 'breakpoints'],
  *find(session, { recorded }) {
    const aboutKeys = recorded.filter(({ subject }) => subject !== 'breakpoints');
    const isVendorsOwn = vendorsOwn(session);
    let hasNoted = false;
    for (const block of session.blocks) {
      if (!block.strayKeys.length && !aboutKeys.length) continue;
      // The strays of a tool result are the business of tool-result-keys.
      const isInResult = block.owner || isResult(block);
      const strays = isInResult || isVendorsOwn(block.line) ? [] : block.strayKeys;
      const refused = [
        ...strays.filter((key) => REFUSED.has(key) || session.imported.has(block.line)),
        ...namedKeys(block, aboutKeys).filter((key) => !(isInResult && block.strayKeys.includes(key))),
      ];
      if (refused.length) {
        yield error(
          block.line,
          `a ${block.type} block carries ${keyList(refused)}; the API answers "Extra inputs are not permitted"`,
          removingKeys([[block, refused]]),
        );
      } else if (strays.length && !hasNoted) {
        hasNoted = true;
        yield note(
          block.line,
          `cdce does not know the key ${keyList(block.strayKeys)} on a ${block.type} block, and leaves it`,
        );
      }
    }
    const cached = session.blocks.filter((block) => block.cached);
    if (cached.length > (recorded.length > aboutKeys.length ? 0 : API.cacheBreakpoints)) {
      const strays = cached.map((block) => [block, ['cache_control']] as const);
      yield error(
        cached[0]?.line,
        `stored cache breakpoints take the request past the API's ${API.cacheBreakpoints}`,
        removingKeys(strays),
      );
    }
  },
};
