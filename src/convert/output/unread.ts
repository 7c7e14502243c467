import { isObject, type JsonObject } from '../../session/json.ts';
import { isUuid } from '../../session/record/ids.ts';
import { preview } from '../../session/text/words.ts';
import type { Tally } from './tally.ts';

const keys = (...lists: string[]): ReadonlySet<string> => new Set(lists.join(' ').split(' '));

const DATES = 'created_at updated_at';
const BLOCK = 'type uuid flags start_timestamp stop_timestamp cache_control';
const TOOL = `${BLOCK} name integration_name integration_icon_url icon_name context approval_options approval_key mcp_server_url caller`;

/** For each shape, the fields that the import reads, and those that hold ids, dates and settings but no content. */
export const KNOWN = {
  chat: keys(
    DATES,
    'uuid name chat_messages current_leaf_message_uuid account model settings platform effective_thinking_mode',
    'project project_uuid cdce_files cdce_outputs cdce_fetched_after cdce_project',
  ),
  message: keys(
    DATES,
    'uuid parent_message_uuid sender index text content attachments files files_v2 stop_reason input_mode model',
  ),
  attachment: keys(DATES, 'id file_name file_size file_type extracted_content'),
  file: keys(
    DATES,
    'file_uuid uuid file_name file_kind path embedded_image',
    'thumbnail_url preview_url thumbnail_asset preview_asset document_asset',
  ),
  text: keys(BLOCK, 'text citations citations_grouping_mode'),
  citation: keys('type uuid title url details metadata sources origin_tool_name start_index end_index'),
  thinking: keys(BLOCK, 'thinking summaries signature data alternative_display_type'),
  call: keys(TOOL, 'id input'),
  result: keys(TOOL, 'tool_use_id content file_deliveries'),
  delivery: keys(DATES, 'type file_uuid uuid path file_path file_name filename name mime_type file_kind'),
  item: keys(BLOCK, 'text title url metadata mime_type doc_uuid ingestion_date'),
  picture: keys(BLOCK, 'file_uuid source text name file_name title mime_type'),
  project: keys(DATES, 'uuid name description prompt_template docs files creator cdce_missing'),
  document: keys(DATES, 'uuid filename file_name content'),
  other: keys(BLOCK),
};

/** The same for the objects inside a known field. A site's name and icon only label a link. */
const INSIDE: ReadonlyMap<string, ReadonlySet<string>> = new Map([
  ['metadata', keys('type uuid source site_name site_domain icon_url favicon_url')],
  ['sources', keys('uuid title url details metadata source icon_url resource_type')],
  ['details', keys('type url')],
  ['summaries', keys('summary')],
  ['context', keys('tools')],
  ['project', keys('uuid name')],
]);

/** At any depth, these name a kind of thing and say nothing. */
const LABELS = keys('type media_type mime_type content_type output_format_category');

const FOR_THE_SCREEN = "only claude.ai's screen shows it";
const LINK_INSTEAD = 'the link to its source is imported instead';
const NAMED: ReadonlyMap<string, [what: string, reason: string]> = new Map([
  ['compaction_summary', ['compaction summary', 'the messages that it stands for are imported instead']],
  ['summary', ['summary', 'the messages that it stands for are imported instead']],
  ['display_content', ['tool display', FOR_THE_SCREEN]],
  ['message', ['status message', FOR_THE_SCREEN]],
  ['content_body', ['source excerpt', LINK_INSTEAD]],
  ['subtitles', ['source detail', LINK_INSTEAD]],
  ['preview_title', ['source detail', LINK_INSTEAD]],
  ['prompt_context_metadata', ['source detail', LINK_INSTEAD]],
  ['structured_content', ['structured result', "the result's text is imported instead"]],
]);

/** Whether a value holds words that `said` does not. Ids, dates and numbers are no words. */
function holdsMore(value: unknown, said: string): boolean {
  if (typeof value === 'string') {
    const isWordless = !value.trim() || isUuid(value) || /^\d{4}-\d\d-\d\dT[\d:.+Z-]+$/.test(value);
    return !isWordless && !said.includes(value) && !said.includes(JSON.stringify(value));
  }
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, item]) => !LABELS.has(key) && holdsMore(item, said));
}

/** Counts each field that is not `known` and holds content, unless the text that was made of its object has all of that. */
export function countUnread(fields: JsonObject, known: ReadonlySet<string>, tally: Tally, said = ''): void {
  for (const key in fields) {
    const value = fields[key];
    if (!value) continue;
    if (known.has(key)) {
      const inner = typeof value === 'object' && INSIDE.get(key);
      if (inner) for (const item of [value].flat()) if (isObject(item)) countUnread(item, inner, tally, said);
    } else if (holdsMore(value, said)) {
      const [what, reason] = NAMED.get(key) ?? [`${preview(key, 40)} field`, 'cdce does not know it'];
      tally.leave(what, reason);
    }
  }
}
