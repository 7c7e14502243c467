import { media, pdf, png, text, thought } from '../session-builder.js';
import { editing, failing, found, onlyFirstTagged, promptWith, replyWith, search, serverId, turn } from './parts.js';

export const FAULTS = {
  'lone-surrogate': {
    'in-command-output': (s) =>
      s.link({
        type: 'system',
        subtype: 'local_command',
        content: '<local-command-stdout>half \ud83c</local-command-stdout>',
      }),
    'in-input': (s) => s.toolTurn({ input: { pattern: 'half \ud83c' } }),
  },
  'block-types': {
    'voice-note': replyWith((s) => [{ type: 'voice_note', title: 'Memo', text: s.tag() }]),
    'image-in-reply': replyWith(() => [media(png(8, 8))]),
  },
  'server-tools': {
    unanswered: replyWith((s) => [search(serverId(s))]),
    'foreign-id': replyWith(() => [search('call_1'), found('call_1')]),
    split: (s) => {
      const id = serverId(s);
      s.ask();
      const [first] = s.reply([search(id)]);
      s.ask(`Hook ${s.tag()}`, { isMeta: true });
      s.reply([found(id), text(s.tag())], { id: first.message.id });
    },
  },
  'message-ids': {
    shared: (s) => {
      const id = `msg_${s.newId().slice(-12)}`;
      for (const { type, message } of [...s.toolTurn(), ...s.toolTurn()]) if (type === 'assistant') message.id = id;
    },
  },
  'tool-calls': {
    'ill-formed-id': (s) => s.toolTurn({ id: 'read:1' }),
    'reused-id': (s) => [s.toolTurn({ id: 'call_1' }), s.toolTurn({ id: 'call_1' })],
    'long-name': (s) => s.toolTurn({ name: 'Bash ls '.repeat(30) }),
    'string-input': (s) => s.toolTurn({ input: '{"file_path":"beds.txt"}' }),
  },
  'tool-pairs': {
    unanswered: (s) => [s.ask(), s.reply([text(s.tag()), s.call()])],
    'before-fallback': replyWith((s) => [s.call(), { type: 'fallback', from: {}, to: {} }]),
    orphan: (s) => [s.answer(s.call()), s.reply()],
    late: (s) => {
      const call = s.call();
      s.ask();
      s.reply([call]);
      const content = s.tag();
      s.turn();
      s.answer(call, { content });
      s.reply();
    },
    twice: (s) => {
      const call = s.call();
      return [s.ask(), s.reply([call]), s.answer(call), s.answer(call), s.reply()];
    },
    // Text has to follow the results of its turn, so only the orphan is tagged.
    'parallel-call-lost': (s) => s.lines.splice(s.lines.indexOf(s.parallelTurn(onlyFirstTagged()).lines[0]), 1),
    'parallel-orphan': (s) =>
      Object.assign(s.parallelTurn(onlyFirstTagged()).results[0].message.content[0], { tool_use_id: 'toolu_gone' }),
    'not-first': (s) => s.toolTurn()[3].message.content.unshift(text('Note this.')),
  },
  'tool-results': {
    'empty-error': (s) => s.toolTurn({}, { content: [], is_error: true }),
    'error-with-image': (s) => s.toolTurn({}, { content: [media(png(8, 8))], is_error: true }),
    'status-and-error': (s) => s.toolTurn({}, { status: 'failed', is_error: true }),
    'search-result-and-text': (s) =>
      s.toolTurn(
        {},
        {
          content: [
            text('Found:'),
            { type: 'search_result', source: 'https://example.com/frost', title: 'Frost', content: [text('In May.')] },
          ],
        },
      ),
    'object-content': (s) => s.toolTurn({}, { content: { rows: 3 } }),
  },
  'tool-result-keys': {
    'on-block': (s) => s.toolTurn({}, { name: 'Read', citations: [] }),
    'on-item': (s) => s.toolTurn({}, { content: [{ ...text('Read.'), uuid: s.newId() }] }),
  },
  'block-keys': { timestamps: replyWith((s) => [{ ...text(s.tag()), stop_timestamp: null }]) },
  documents: {
    'not-a-pdf': promptWith(media('Not found', 'application/pdf')),
    encrypted: promptWith(media(pdf(1, '/Encrypt 2 0 R'), 'application/pdf')),
    'too-many-pages': promptWith(media(pdf(601), 'application/pdf')),
  },
  images: {
    mislabelled: promptWith(media(png(8, 8), 'image/gif')),
    empty: promptWith(media('')),
    'too-wide': promptWith(media(png(8200, 4))),
    'cut-off': promptWith(media(png(64, 64).subarray(0, -14))),
  },
  'empty-content': {
    'empty-text': replyWith(() => [text('')]),
    'no-caption': promptWith(text(' ')),
    'empty-prompt': (s) => [s.ask(''), s.reply()],
  },
  'signed-thinking': {
    unsigned: replyWith(() => [thought({ signature: '' })]),
    'other-vendor': replyWith(() => [thought()], { model: 'kimi-k2' }),
  },
  'trailing-thinking': { 'cut-reply': (s) => [s.ask(), s.reply([text(s.tag()), thought()])] },
  'tool-display': {
    'task-output': (s) =>
      Object.assign(s.toolTurn({ name: 'TaskOutput' })[3], { toolUseResult: '<status>done</status>' }),
  },
  timestamps: { invalid: editing(turn, ([prompt]) => Object.assign(prompt, { timestamp: 'yesterday' })) },
  slug: { 'second-value': editing(turn, ([, reply]) => Object.assign(reply, { slug: 'other-session' })) },
};

export const ENDINGS = {
  'block-types': {
    'named-by-error': failing(
      "Input tag 'fallback' found using 'type' does not match any of the expected tags",
      (s) => [s.ask(), s.reply([{ type: 'fallback', from: 'a', to: 'b' }, text(s.tag())])],
    ),
  },
  'block-keys': {
    'caller-refused': failing('messages[3]: unknown field `caller`', (s) => s.toolTurn({ caller: { type: 'direct' } })),
    'named-by-error': failing('messages.1.content.0.text.mood: Extra inputs are not permitted', (s) => [
      s.ask(),
      s.reply([{ ...text(s.tag()), mood: 'calm' }]),
    ]),
  },
  'server-tools': {
    'foreign-name': failing("server_tool_use.name: Input should be 'web_search', 'web_fetch'", (s) => {
      s.ask();
      s.reply([
        { type: 'server_tool_use', id: 'srvtoolu_1', name: 'analyze_image', input: {} },
        { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content: [] },
        text(s.tag()),
      ]);
    }),
    undecryptable: failing('Failed to decrypt web search result content', (s) => {
      const result = {
        type: 'web_search_result',
        title: 'Frost',
        url: 'https://example.com/frost',
        encrypted_content: 'abc',
      };
      s.ask();
      s.reply([
        { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: {} },
        { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content: [result] },
        text(s.tag()),
      ]);
    }),
  },
  'message-ids': {
    missing: (s) => {
      s.toolTurn();
      for (const line of s.lines) {
        delete line.message.id;
        if (line.message.content[0].type === 'thinking') line.message.content = [text('Reading.')];
      }
    },
  },
  'tool-results': {
    'stale-reference': failing("Tool reference 'mcp__old' not found in available tools", (s) =>
      s.toolTurn({}, { content: [{ type: 'tool_reference', tool_name: 'mcp__old' }] }),
    ),
  },
  images: {
    'model-takes-none': failing('this model does not support image input', promptWith(media(png(8, 8)))),
    'refused-then-left-out': (s) => [
      s.ask([media(png(8, 8), 'image/gif'), text(s.tag())]),
      s.apiError('API Error: 400 Could not process image'),
      s.turn(),
    ],
    'many-and-wide': (s) => [
      s.ask([...Array(20).fill(media(png(2, 2))), media(png(2100, 2)), text(s.tag())]),
      s.reply(),
    ],
  },
  'signed-thinking': {
    'named-by-error': failing('messages.1.content.0: Invalid `signature` in `thinking` block', (s) => [
      s.ask(),
      s.reply([thought(), text(s.tag())]),
    ]),
  },
  timestamps: {
    'missing-on-leaf': (s) => delete s.lines.at(-1).timestamp,
    'step-back': (s) => Object.assign(s.lines.at(-1), { timestamp: s.lines[0].timestamp }),
  },
  'stale-usage': {
    'blocks-small-session': (s) => [
      s.ask(),
      s.reply(undefined, { usage: { input_tokens: 3, cache_read_input_tokens: 950_000, output_tokens: 9 } }),
      s.ask(),
      s.apiError('Prompt is too long'),
    ],
  },
  'context-size': { 'ends-on-error': (s) => [s.ask(), s.apiError('Prompt is too long')] },
  'synthetic-tail': {
    refused: failing('diagnostics.previous_message_id: must be the `id` from a prior /v1/messages response', (s) => [
      s.ask(),
      s.apiError('Connection error.'),
    ]),
    harmless: (s) => [s.ask(), s.apiError('Connection error.')],
  },
  'recorded-error': { 'clean-file': failing('messages.3: `tool_use` ids must be unique', () => {}) },
  picker: {
    'from-a-script': (s) => s.lines.map((line) => Object.assign(line, { entrypoint: 'sdk-cli' })),
    'of-a-team': (s) => s.lines.map((line) => Object.assign(line, { teamName: 'gardeners' })),
  },
  'no-conversation': {
    stub: (s) => {
      [s.lines, s.expected] = [[], []];
      s.meta('ai-title', { aiTitle: 'Plan the garden' });
    },
  },
};
