import { editing, keptTurn, turn } from './parts.js';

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
};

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
};
