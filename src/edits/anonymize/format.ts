import { PERMITTED_KEYS } from '../../session/record/api-blocks.ts';

// All that may stay in an anonymized copy, by its place in a record. Whatever is not named here is replaced.

/** What may stay of a value at one place. The items of a list have the list's own shape. */
export interface Shape {
  /** The keys that stay. Any other is replaced, with all that it holds. */
  keys?: ReadonlyMap<string, Shape>;
  /** The shape under a key that is replaced. */
  others?: Shape;
  /** The strings that stay. */
  words?: ReadonlySet<string>;
  /** The parts of any other string that stay. */
  parts?: RegExp;
  /** How any other string is replaced, where not by plain filler. */
  kind?: 'id' | 'time' | 'model' | 'media' | 'speech' | 'error' | 'json';
  keepsNumbers?: boolean;
  /** A key or word that is one letter off stays too, since that is a fault. */
  keepsSlips?: boolean;
}

export const listed = (names: string) => names.trim().split(/\s+/);
const oneOf = (names: string, more?: Shape): Shape => ({ words: new Set(listed(names)), ...more });

/** Each entry gives one shape to several keys. */
function fields(shapes: Record<string, Shape>, more?: Shape) {
  const entries = Object.entries(shapes).flatMap(([names, shape]) => listed(names).map((key) => [key, shape] as const));
  return { ...more, keys: new Map(entries) };
}

function extend(shape: { keys: Map<string, Shape> }, shapes: Record<string, Shape>): void {
  for (const [key, each] of fields(shapes).keys) shape.keys.set(key, each);
}

export const OPAQUE: Shape = {};
const COUNT: Shape = { keepsNumbers: true };
const ID: Shape = { kind: 'id' };
const TIME: Shape = { kind: 'time' };
const MODEL: Shape = { kind: 'model' };
const MEDIA: Shape = { kind: 'media' };
const SPEECH: Shape = { kind: 'speech' };

export const TOOL = oneOf(`Agent AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode
  EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillBash KillShell LS LSP ListMcpResourcesTool Monitor MultiEdit
  NotebookEdit NotebookRead PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger ScheduleWakeup SendMessage
  Skill SlashCommand Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite
  ToolSearch WebFetch WebSearch Workflow Write unknown_tool web_search web_fetch code_execution bash_code_execution
  text_editor_code_execution tool_search_tool_regex tool_search_tool_bm25 advisor`);
const MEDIA_TYPES = `image/png image/jpeg image/jpg image/gif image/webp image/bmp image/tiff image/heic image/avif
  image/svg+xml application/pdf application/octet-stream text/plain text/html`;
const MODE = oneOf('default normal plan auto acceptEdits bypassPermissions dontAsk');
const STATUS = oneOf('pending in_progress running completed failed killed success async_launched');
const HOOK_EVENTS = `PreToolUse PostToolUse PostToolUseFailure UserPromptSubmit SessionStart SessionEnd Stop StopFailure
  SubagentStart SubagentStop PreCompact PostCompact Notification PermissionRequest`;

const USAGE = fields({
  [`input_tokens output_tokens cache_creation_input_tokens cache_read_input_tokens ephemeral_5m_input_tokens
    ephemeral_1h_input_tokens web_search_requests web_fetch_requests thinking_tokens`]: COUNT,
  'service_tier speed type inference_geo': oneOf(
    'standard priority batch fast message compaction advisor_message fallback_message not_available global',
  ),
  model: MODEL,
});
extend(USAGE, { 'cache_creation server_tool_use iterations output_tokens_details': USAGE });

/** The inputs of the client's own tools, and its copies of their output, which it reads to draw them. */
const TOOL_DATA = fields({}, { kind: 'json' });
const TOOL_FIELD: Shape = { keys: TOOL_DATA.keys };
extend(TOOL_DATA, {
  [`-A -B -C -i -n activeForm agentId agentType allowedTools appliedLimit args backgroundTaskId bash_id block blockedBy
    blocks bytes canReadOutputFile cell_id character code codeText command commandName content context count delaySeconds
    description diagnostics dimensions displayHeight displayWidth durationMs durationSeconds edits end exitCode file filePath
    file_path filenames glob head_limit header id interrupted isAgent isAsync isImage label limit line lines matches
    max_results message multiSelect multiline name newLines newStart newString newTodos new_source new_string
    noOutputExpected notebook_path numFiles numLines numMatches offset oldLines oldStart oldString oldTodos old_string options
    original_tool_name originalFile originalFileContents originalHeight originalSize originalWidth output outputFile owner
    pages path pattern persistedOutputPath persistedOutputSize plan planFilePath prompt query question questions range reason
    replaceAll replace_all result results returnCodeInterpretation run_in_background shellId shell_id skill source start
    startLine statusChange stderr stderrLines stdout stdoutLines structuredPatch subagent_type subject success summary task
    taskId task_id tasks text timeout title todos totalDurationMs totalLines totalTokens totalToolUseCount
    total_deferred_tools truncated updatedFields uri url userModified`]: TOOL_FIELD,
  'answers annotations': OPAQUE,
  'type media_type mimeType': oneOf(
    `text image pdf notebook parts file_unchanged Project User Local Managed create update base64 document tool_reference ${MEDIA_TYPES}`,
  ),
  'mode output_mode': oneOf('content files_with_matches count'),
  'status retrieval_status': STATUS,
  task_type: oneOf('local_bash local_agent remote_agent'),
  priority: oneOf('high medium low'),
  severity: oneOf('Error Warning Info Hint'),
  'base64 data': MEDIA,
  tool_use_id: ID,
});

export const BLOCK = fields(
  {
    type: oneOf(
      `${[...PERMITTED_KEYS.keys()].join(' ')} web_search_result web_fetch_result web_search_tool_result_error
      advisor_result advisor_redacted_result connector_text mid_conv_system injected_prompt_block flag token_budget voice_note
      knowledge local_resource webpage_metadata rag_reference image_gallery input_text output_text input_image image_url
      reasoning refusal function_call function_call_output tool_call resource resource_link`,
      { parts: /_?tool_(?:use|result)$/g, keepsSlips: true },
    ),
    // The API's keys, and those of other programs that it is known to refuse.
    [`${[...PERMITTED_KEYS.values()].flatMap((keys) => [...keys].filter((key) => key !== 'type')).join(' ')} url page_age
      error_code flags citations_grouping_mode summaries cut_off truncated alternative_display_type hidden thinking_hidden
      message integration_name integration_icon_url icon_name display_content approval_options approval_key is_mcp_app
      mcp_server_url structured_content meta file_uuid file_name file_kind preview_url thumbnail_url image_url
      provider_specific_fields thought_signature parsed_output index annotations logprobs partial_json`]: OPAQUE,
    'id tool_use_id uuid': ID,
    'start_timestamp stop_timestamp': TIME,
    'name tool_name': TOOL,
    text: SPEECH,
    input: TOOL_DATA,
    status: STATUS,
    'from to': fields({ model: MODEL }),
    cache_control: fields({ 'type ttl': oneOf('ephemeral 5m 1h') }),
    caller: fields({ type: oneOf('direct', { parts: /^code_execution_20\d{6}$/g }), tool_id: ID }),
    citations: fields({
      type: oneOf(
        'char_location page_location content_block_location search_result_location web_search_result_location',
      ),
      [`enabled cited_text document_index document_title start_char_index end_char_index start_page_number end_page_number
        start_block_index end_block_index search_result_index source title url encrypted_index`]: OPAQUE,
    }),
  },
  { kind: 'speech', keepsSlips: true },
);
extend(BLOCK, {
  content: BLOCK,
  source: fields({
    'type media_type': oneOf(`base64 url file text content ${MEDIA_TYPES}`),
    data: MEDIA,
    'url file_id': OPAQUE,
    content: BLOCK,
  }),
});

const MESSAGE = fields(
  {
    'role type': oneOf('user assistant system message'),
    id: ID,
    model: MODEL,
    content: BLOCK,
    usage: USAGE,
    stop_reason: oneOf('end_turn tool_use stop_sequence max_tokens pause_turn refusal model_context_window_exceeded'),
    'stop_sequence stop_details container diagnostics': OPAQUE,
    context_management: fields({ applied_edits: OPAQUE }),
  },
  { keepsSlips: true },
);

const HOOK = {
  hookEvent: oneOf(HOOK_EVENTS),
  hookName: { parts: new RegExp(`^(?:${listed(HOOK_EVENTS).join('|')})(?::|$)`, 'g') },
};

/** A type is here only with all the keys that the client reads for it. It passes over one that it does not know. */
const ATTACHMENT = fields({
  type: oneOf(`agent_listing_delta agent_mention already_read_file auto_mode auto_mode_exit command_permissions
    compact_file_reference companion_intro date_change deferred_tools_delta diagnostics directory edited_text_file file
    goal_status hook_additional_context hook_blocking_error hook_cancelled hook_error_during_execution hook_non_blocking_error
    hook_stopped_continuation hook_success hook_system_message invoked_skills mcp_instructions_delta nested_memory
    opened_file_in_ide plan_file_reference plan_mode plan_mode_exit plan_mode_reentry prompt_snapshot queued_command
    selected_lines_in_ide skill_listing task_reminder todo_reminder total_tokens_reminder date environment instructions model
    remote_session_change session_context`),
  [`addedBlocks addedLines addedTypes agentType command condition displayPath failed filename ideName isInitial isMeta isNew
    isSubAgent lineEnd lineStart message met name names newDate path pendingMcpServers planContent planExists planFilePath
    reason removedTypes sentinel showConcurrencyNote snippet species stderr stdout text truncated builtInTypes
    builtInPluginTypes commit context contextRendering date digests echoWireToolInputs failedMcpServers managedCommit managedPr
    needsAuthMcpServers pathOnly pr reminderFold sendUserFileHint systemPrompt url`]: OPAQUE,
  savedCopyFraming: fields({ enveloped: OPAQUE }),
  identity: fields({ modelId: MODEL, 'marketingName knowledgeCutoff': OPAQUE }),
  snapshot: fields({
    'workingDirectory isWorktree isGitRepo additionalWorkingDirectories platform shell osVersion': OPAQUE,
  }),
  'content files skills': TOOL_FIELD,
  blockingError: fields({ 'blockingError command': OPAQUE }),
  'addedNames removedNames readdedNames wireHiddenNames allowedTools': TOOL,
  'durationMs exitCode itemCount skillCount iterations tokens': COUNT,
  'reminderType commandMode': oneOf('once full sparse prompt bash task-notification'),
  'toolUseID source_uuid': ID,
  prompt: BLOCK,
  ...HOOK,
});

const COMPACTION = fields({
  trigger: oneOf('manual auto'),
  'preTokens postTokens durationMs cumulativeDroppedTokens messagesSummarized': COUNT,
  'preservedSegment preservedMessages': fields({ 'headUuid anchorUuid tailUuid uuids allUuids': ID }),
  preCompactDiscoveredTools: TOOL,
  preCompactOrganizationsCoverStart: OPAQUE,
});

const FAILURE = fields(
  { status: COUNT, 'headers requestID message': OPAQUE },
  oneOf('unknown invalid_request rate_limit server_error billing_error authentication_failed max_output_tokens'),
);
extend(FAILURE, {
  error: FAILURE,
  type: oneOf('error api_error overloaded_error rate_limit_error invalid_request_error'),
});

export const RECORD = fields(
  {
    type: oneOf(
      `user assistant system attachment progress summary custom-title ai-title last-prompt agent-name tag mode
      permission-mode queue-operation file-history-snapshot file-history-delta worktree-state call-started atis-latch
      tools-used cost-state content-replacement saved_hook_context api-request api-request-shape api-request-blob
      api-request-route cdce-scrap`,
      { parts: /^api-request/g, keepsSlips: true },
    ),
    subtype: oneOf(`compact_boundary microcompact_boundary turn_duration stop_hook_summary api_error local_command
      away_summary informational`),
    [`uuid parentUuid logicalParentUuid leafUuid sessionId session_id messageId snapshotMessageId promptUuid lastRowUuid
      promptId turnPromptId requestId requestRef agentId sourceToolAssistantUUID sourceToolUseID toolUseID parentToolUseID
      summarizedTurnPromptUuids`]: ID,
    [`cwd gitBranch slug teamName agentName customTitle aiTitle lastPrompt summary tag text atis explicit isSidechain isMeta
      isCompactSummary isVisibleInTranscriptOnly isApiErrorMessage isSnapshotUpdate hasOutput preventedContinuation
      stopReason hookErrors hookAdditionalContext cause costUSD renderedBesideToolResult`]: OPAQUE,
    [`durationMs messageCount hookCount retryInMs retryAttempt maxRetries pendingWorkflowCount pendingBackgroundAgentCount
      apiErrorStatus apiBlockIndex`]: COUNT,
    'timestamp sentAtMs': TIME,
    version: { parts: /^\d\.\d{1,2}\.\d{1,3}(?![\d.])/g },
    entrypoint: oneOf('cli sdk-cli sdk-ts sdk-py claude-desktop claude-vscode cdce', { parts: /^sdk-/g }),
    userType: oneOf('external'),
    'mode permissionMode': MODE,
    level: oneOf('info warning error suggestion'),
    operation: oneOf('enqueue dequeue remove popAll'),
    effort: oneOf('low medium high xhigh max'),
    promptSource: oneOf('typed system queued sdk'),
    origin: fields({ kind: oneOf('human task-notification') }),
    'rowSource turnOrigin madeBy': oneOf('local harness sdk model'),
    'provider credential': oneOf('unrecorded customEndpoint key'),
    rendered: fields({ content: BLOCK }),
    renderedRole: oneOf('user system'),
    requestedModel: MODEL,
    tools: TOOL,
    content: SPEECH,
    message: MESSAGE,
    attachment: ATTACHMENT,
    'toolUseResult todos': TOOL_DATA,
    compactMetadata: COMPACTION,
    error: FAILURE,
    errorDetails: { kind: 'error' },
    hookInfos: fields({ 'command promptText': OPAQUE, durationMs: COUNT }),
    forkedFrom: fields({ 'sessionId messageUuid': ID }),
    snapshot: fields({
      messageId: ID,
      timestamp: TIME,
      trackedFileBackups: { others: fields({ backupFileName: OPAQUE, version: COUNT, backupTime: TIME }) },
    }),
    worktreeSession: fields({
      'originalCwd worktreePath worktreeName worktreeBranch originalBranch originalHeadCommit': OPAQUE,
      sessionId: ID,
    }),
    cdce: fields({ source: oneOf('claude.ai'), 'chat message': ID }),
    cdceTrim: fields({ of: ID, shortened: OPAQUE, scale: COUNT, basis: oneOf('recorded text') }),
  },
  { keepsSlips: true },
);
extend(RECORD, {
  data: fields({
    type: oneOf('hook_progress bash_progress agent_progress mcp_progress waiting_for_task torn_record'),
    'command output fullOutput prompt elapsedTimeSeconds totalLines': OPAQUE,
    agentId: ID,
    'message normalizedMessages': RECORD,
    ...HOOK,
  }),
});

/** For broken text, where the brackets do not say whose key it is. A count or a version there may be a tool's. */
export const ANYWHERE: Shape = {
  keys: new Map([
    ...[ATTACHMENT, USAGE, COMPACTION, BLOCK, RECORD]
      .flatMap(({ keys }) => [...keys])
      .map(([key, shape]) => [key, shape.keepsNumbers ? OPAQUE : shape] as const),
    ...fields({
      version: OPAQUE,
      'headUuid anchorUuid tailUuid uuids allUuids id': ID,
      type: {
        words: new Set(
          [RECORD, MESSAGE, BLOCK, ATTACHMENT].flatMap(({ keys }) => [...(keys.get('type')?.words ?? [])]),
        ),
      },
      role: oneOf('user assistant system'),
      'stop_reason stop_sequence': MESSAGE.keys.get('stop_reason') ?? OPAQUE,
      name: TOOL,
      content: BLOCK,
      text: SPEECH,
      usage: USAGE,
    }).keys,
  ]),
};
