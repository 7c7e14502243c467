import { media, pdf, png, text, thought } from './session-builder.js';

const search = (id) => ({ type: 'server_tool_use', id, name: 'web_search', input: { query: 'frost dates' } });
const found = (id) => ({ type: 'web_search_tool_result', tool_use_id: id, content: [] });
const serverId = (s) => `srvtoolu_${s.newId().slice(-12)}`;

/** A turn whose reply is `blocks`, followed by its own words. */
const replyWith = (blocks, fields) => (s) => {
  s.ask();
  s.reply([...blocks(s), text(s.tag())], fields);
};
const promptWith = (block) => (s) => {
  s.ask([block, text(s.tag())]);
  s.reply();
};
const editing = (write, change) => (s) => change(write(s), s);
function onlyFirstTagged() {
  let calls = 0;
  return () => (calls++ ? { content: 'Read.' } : {});
}
const turn = (s) => s.turn();
const keptTurn = (s) => s.compact(() => s.toolTurn());

/** Damage that can stand anywhere in a session, by the check that finds it. */
export const FAULTS = {
  encoding: {
    'invalid-utf8': editing(turn, ([prompt], s) =>
      s.spoil(prompt, (json) => Buffer.from(`${json.replace('Prompt', 'Café')}\n`, 'latin1')),
    ),
  },
  'broken-lines': {
    glued: editing(turn, ([prompt], s) => s.spoil(prompt, (json) => json)),
    'nul-run': editing(turn, ([, reply], s) => s.spoil(reply, (json) => `${'\0'.repeat(200)}${json}\n`)),
    split: editing(turn, ([prompt], s) => s.spoil(prompt, (json) => `${json.replace('Prompt ', 'Prompt\n\n')}\n`)),
    'split-in-keyword': editing(turn, ([prompt], s) =>
      s.spoil(prompt, (json) => `${json.replace('false', 'fal\nse')}\n`),
    ),
    'pretty-printed': editing(turn, ([, reply], s) => s.spoil(reply, () => `${JSON.stringify(reply, null, 2)}\n`)),
    'torn-after-its-text': editing(turn, ([, reply], s) =>
      s.spoil(reply, (json) => json.slice(0, json.indexOf('"usage"') + 12)),
    ),
    'torn-before-its-text': (s) => {
      s.ask();
      s.spoil(s.unsent(() => s.reply())[0], (json) => `${json.slice(0, 100)}\n`);
    },
    'python-nan': editing(turn, ([, reply], s) => s.spoil(reply, (json) => `${json.replace(':800', ':NaN')}\n`)),
    'null-line': (s) => s.lines.push('null\n'),
  },
  'record-shape': {
    'no-message': (s) => s.link({ type: 'assistant' }),
    'no-attachment': (s) => s.link({ type: 'attachment' }),
    'no-uuid': editing(turn, ([prompt]) => delete prompt.uuid),
    'string-content': editing(turn, ([, { message }]) => Object.assign(message, { content: message.content[0].text })),
    'null-block': editing(turn, ([, { message }]) => message.content.unshift(null)),
  },
  'duplicate-uuid': {
    copies: editing(turn, (lines, s) => s.lines.push(...structuredClone(lines))),
    'copy-with-lost-parent': editing(turn, ([prompt], s) => s.lines.push({ ...prompt, parentUuid: s.newId() })),
    reused: (s) => {
      const [[first], [prompt, reply]] = [s.turn(), s.turn()];
      prompt.uuid = first.uuid;
      reply.parentUuid = first.uuid;
    },
  },
  compaction: {
    'lost-line': editing(keptTurn, ({ compactMetadata }, s) =>
      compactMetadata.preservedMessages.uuids.unshift(s.newId()),
    ),
    'lost-head': editing(keptTurn, ({ compactMetadata }, s) => {
      delete compactMetadata.preservedMessages;
      compactMetadata.preservedSegment.headUuid = s.newId();
    }),
    'lost-anchor': editing(keptTurn, ({ compactMetadata }, s) =>
      Object.assign(compactMetadata.preservedSegment, { anchorUuid: s.newId() }),
    ),
    'cut-tail': editing(keptTurn, ({ tail }, s) => Object.assign(tail.at(-1), { parentUuid: s.newId() })),
    'no-segment': editing(keptTurn, ({ compactMetadata }) => delete compactMetadata.preservedSegment),
    'no-metadata': (s) => delete s.compact().boundary.compactMetadata,
    rewound: (s) => {
      const fork = s.tip;
      s.unsent(() => keptTurn(s));
      s.tip = fork;
    },
  },
  'parent-chain': {
    dangling: editing(turn, ([prompt], s) => Object.assign(prompt, { parentUuid: s.newId() })),
    loop: editing(turn, ([prompt, reply]) => Object.assign(prompt, { parentUuid: reply.uuid })),
    'reply-as-root': editing(turn, ([, reply]) => Object.assign(reply, { parentUuid: null })),
    'through-unknown-type': (s) => s.link({ type: 'saved_hook_context' }),
    'bridged-to-wrong-branch': (s) => {
      const [, abandoned] = s.rewound();
      s.turn();
      Object.assign(s.turn()[0], { parentUuid: s.newId(), timestamp: abandoned.timestamp });
    },
    'parallel-result': (s) => Object.assign(s.parallelTurn().results[0], { parentUuid: s.newId() }),
    'same-id-lost-twice': (s) => {
      const parentUuid = s.newId();
      for (const [, reply] of [s.turn(), s.turn()]) reply.parentUuid = parentUuid;
    },
    'lost-boundary': (s) => s.lines.splice(s.lines.indexOf(s.compact().boundary), 1),
    'lost-fork': (s) => {
      s.link({ type: 'system', subtype: 'turn_duration' });
      s.lines.pop();
      s.rewound();
    },
  },
  'leaf-pointer': {
    stale: (s) => {
      s.meta('last-prompt', { leafUuid: s.rewound()[1].uuid });
      s.turn();
    },
  },
  'stranded-reply': {
    'late-retry': (s) =>
      s.link({ parentUuid: s.toolTurn()[0].uuid, type: 'system', subtype: 'api_error', error: { status: 500 } }),
    progress: (s) => s.link({ parentUuid: s.toolTurn()[2].uuid, type: 'progress', data: { type: 'hook_progress' } }),
  },
  'lone-surrogate': {
    'in-command-output': (s) =>
      s.link({
        type: 'system',
        subtype: 'local_command',
        content: '<local-command-stdout>half \ud83c</local-command-stdout>',
      }),
    'in-input': (s) => s.toolTurn({ input: { pattern: 'half \ud83c' } }),
  },
  'block-types': { 'voice-note': replyWith((s) => [{ type: 'voice_note', title: 'Memo', text: s.tag() }]) },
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
    'off-the-chain': (s) => {
      const [first] = s.parallelTurn(() => ({ content: 'Read.' })).results;
      const hook = {
        ...first,
        type: 'attachment',
        attachment: { type: 'hook_success', content: '' },
        message: undefined,
        uuid: s.newId(),
      };
      s.lines.splice(s.lines.indexOf(first), 0, hook);
      first.parentUuid = hook.uuid;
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
  timestamps: { invalid: editing(turn, ([prompt]) => Object.assign(prompt, { timestamp: 'yesterday' })) },
  slug: { 'second-value': editing(turn, ([, reply]) => Object.assign(reply, { slug: 'other-session' })) },
};

/** Shapes that the client writes in ordinary use. */
export const HEALTHY = {
  'parallel-tools': (s) => s.parallelTurn(),
  rewound: (s) => [s.rewound(), s.turn()],
  compacted: (s) => s.compact(),
  'kept-tail': keptTurn,
  'omitted-thinking': replyWith(() => [thought({ thinking: '' })]),
  'white-space-line': replyWith(() => [text('\n\n')]),
  'server-tool': replyWith((s) => [search, found].map((half) => half(`srvtoolu_${s.tip.slice(-12)}`))),
  media: (s) => [s.ask([media(png(8, 8)), media(pdf(), 'application/pdf'), text(s.tag())]), s.reply()],
  'other-links': (s) => [
    s.ask(),
    s.link({ type: 'progress', data: {} }),
    s.link({ type: 'attachment', attachment: { type: 'date_change', newDate: '2026-03-02' } }),
    s.reply(),
    s.link({ type: 'system', subtype: 'turn_duration' }),
    s.meta('a-future-record', { value: 1 }),
  ],
  'inline-sidechain': (s) => {
    const { tip } = s;
    s.tip = null;
    for (const line of s.unsent(() => s.turn())) line.isSidechain = true;
    s.tip = tip;
  },
  'retry-then-reply': (s) => [s.ask(), s.link({ type: 'system', subtype: 'api_error', error: {} }), s.reply()],
  'survived-an-error': (s) => [s.ask(), s.apiError('API Error: 400 Could not process image'), s.turn()],
  'no-slug': editing(turn, (lines) => lines.map((line) => delete line.slug)),
};
