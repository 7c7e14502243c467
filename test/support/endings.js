import { media, png, text, thought } from './session-builder.js';

const failing = (message, write) => (s) => [write(s), s.ask(), s.apiError(`API Error: 400 ${message}`)];

/** Cases that concern a whole file or its end, and so do not combine with others. */
export const ENDINGS = {
  encoding: {
    'windows-editor': (s) => {
      s.lines = [`\ufeff${String(s.bytes).replaceAll('\n', '\r\n')}`];
    },
    'no-final-newline': (s) => s.spoil(s.lines.at(-1), (json) => json),
  },
  'broken-lines': { 'torn-last-line': (s) => s.spoil(s.ask(), (json) => json.slice(0, json.indexOf('say-') + 7)) },
  'leaf-pointer': {
    'leaf-before-parent': (s) => {
      s.rewound();
      s.turn();
      s.lines.push(...s.lines.splice(-2).reverse());
    },
  },
  branches: {
    'command-off-the-root': (s) => {
      s.expected.length = 1;
      s.ask('<bash-input>ls</bash-input>', { parentUuid: s.lines[0].uuid });
    },
  },
  'block-types': {
    'named-by-error': failing(
      "Input tag 'fallback' found using 'type' does not match any of the expected tags",
      (s) => [s.ask(), s.reply([{ type: 'fallback', from: 'a', to: 'b' }, text(s.tag())])],
    ),
  },
  'block-keys': {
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
  picker: { 'from-a-script': (s) => s.lines.map((line) => Object.assign(line, { entrypoint: 'sdk-cli' })) },
  'no-conversation': {
    stub: (s) => {
      [s.lines, s.expected] = [[], []];
      s.meta('ai-title', { aiTitle: 'Plan the garden' });
    },
  },
};
