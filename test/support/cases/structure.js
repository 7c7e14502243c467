import { text } from '../session-builder.js';
import { editing, keptTurn, turn } from './parts.js';

const copies = (lines) => structuredClone(lines);
const swap = (s, a, b) => {
  const [i, j] = [s.lines.indexOf(a), s.lines.indexOf(b)];
  [s.lines[i], s.lines[j]] = [b, a];
};
const upTo = (json, words, more = 0) => json.slice(0, json.indexOf(words) + more);
/** A turn whose reply records how many tokens the model had been sent. */
const metered = (s, tokens, words = '') => [
  s.ask(`Prompt ${s.tag()}${words}`),
  ...s.reply(undefined, { usage: { input_tokens: tokens, output_tokens: 9 } }),
];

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
    'first-byte-lost': editing(turn, ([prompt], s) => s.spoil(prompt, (json) => `${json.slice(1)}\n`)),
    'start-lost': editing(turn, ([, reply], s) =>
      s.spoil(reply, (json) => `${json.slice(json.indexOf('Reply') + 2)}\n`),
    ),
    'middle-lost': (s) => {
      const prompt = s.ask(`Sow the peas ${s.tag()} early`, { origin: { kind: 'human' } });
      s.reply();
      s.spoil(prompt, (json) => `${upTo(json, ' early')}${'\0'.repeat(20)}${json.slice(json.indexOf('"kind"'))}\n`);
    },
    'record-inside-a-record': editing(turn, ([prompt], s) =>
      s.spoil(
        prompt,
        (json) =>
          `${upTo(json, 'Prompt', 3)}{"type":"mode","mode":"plan","sessionId":"${s.id}"}\n${json.slice(json.indexOf('Prompt') + 3)}\n`,
      ),
    ),
    'written-in-turns': editing(turn, ([prompt, reply], s) => {
      const [a, b] = [prompt, reply].map((line) => JSON.stringify(line));
      const [i, j] = [a.indexOf('"message"'), b.indexOf('"usage"') + 8];
      s.lines.splice(-2, 2, `${a.slice(0, i)}${b.slice(0, j)}${a.slice(i)}\n${b.slice(j)}\n`);
    }),
    'hand-edited': editing(turn, ([prompt], s) =>
      s.spoil(prompt, (json) => `${json.replace('Prompt', 'Put "beans, peas" in D:\\Seeds')}\n`),
    ),
    'lost-quote': editing(turn, ([, reply], s) => s.spoil(reply, (json) => `${json.replace('"}],', '}],')}\n`)),
    'torn-twice': editing(turn, ([prompt], s) => {
      prompt.message.content = [text(prompt.message.content), text('[the rest of this message was lost]')];
      s.spoil(prompt, (json) => `${upTo(json, 'was lost')}\n`);
    }),
    'torn-then-written-again': editing(turn, ([, reply], s) =>
      s.spoil(reply, (json) => `${upTo(json, 'Reply', 4)}${json}\n`),
    ),
    'torn-call': (s) => {
      s.ask();
      const [, line] = s.reply([text(s.tag()), s.call({ input: { command: 'rm -r beds/old north' } })]);
      s.spoil(line, (json) => `${upTo(json, '/old')}\n`);
    },
    'torn-thinking': (s) => s.spoil(s.toolTurn()[1], (json) => `${upTo(json, '"signature"', 20)}\n`),
    'torn-boundary': editing(keptTurn, ({ boundary }, s) =>
      s.spoil(boundary, (json) => `${upTo(json, '"tailUuid"', 20)}\n`),
    ),
    'boundary-without-its-start': editing(keptTurn, ({ boundary }, s) =>
      s.spoil(boundary, (json) => `${json.slice(json.indexOf('_boundary'))}\n`),
    ),
    'stray-output': (s) => s.lines.push('npm warn the lockfile is out of date\n'),
    'null-line': (s) => s.lines.push('null\n'),
  },
  misspelt: {
    key: editing(turn, ([prompt], s) => s.spoil(prompt, (json) => `${json.replace('"message"', '"mesage"')}\n`)),
    type: editing(turn, ([, reply]) => Object.assign(reply, { type: 'assistamt' })),
    'in-block': editing(turn, ([, reply], s) => s.spoil(reply, (json) => `${json.replace('"text":', '"tezt":')}\n`)),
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
    'replay-after-compaction': (s) => {
      const old = s.turn();
      keptTurn(s);
      s.turn();
      s.lines.push(...copies(old));
      s.tip = old[1].uuid;
      s.turn();
    },
    'copies-come-first': (s) => {
      const [first, later] = [s.turn(), s.turn()];
      s.lines.splice(s.lines.indexOf(first[1]), 0, ...copies(later));
    },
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
    'no-summary': (s) => {
      s.tip = s.unsent(() => s.compact()).boundary.uuid;
      s.lines.pop();
    },
    'no-metadata': (s) => delete s.compact().boundary.compactMetadata,
    rewound: (s) => {
      const fork = s.tip;
      s.unsent(() => keptTurn(s));
      s.tip = fork;
    },
  },
  'line-order': {
    'summary-before-boundary': editing(keptTurn, ({ boundary, summary }, s) => swap(s, boundary, summary)),
    'boundary-two-places-late': (s) => {
      const { boundary } = keptTurn(s);
      swap(s, boundary, s.turn()[0]);
    },
  },
  'parent-chain': {
    'cut-after-a-rewind': (s) => {
      metered(s, 9000);
      const fork = s.tip;
      s.unsent(() => metered(s, 12_000, ' and a long plan'.repeat(20)));
      s.tip = fork;
      metered(s, 9030)[0].parentUuid = s.newId();
    },
    'root-that-usage-belies': (s) => {
      metered(s, 19_000);
      metered(s, 19_040)[0].parentUuid = null;
    },
    'summary-later-in-file': (s) => {
      const { summary } = keptTurn(s);
      const [prompt] = s.turn();
      swap(s, summary, prompt);
      prompt.parentUuid = s.newId();
    },
    'parent-later-in-file': (s) => {
      const [, , call, result] = s.toolTurn();
      swap(s, call, result);
      result.parentUuid = s.newId();
    },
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
  'hidden-branch': {
    'result-under-a-hook': (s) => {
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
    'stale-leaf': (s) => {
      const stale = s.tip;
      s.turn();
      s.tip = stale;
      s.ask('Go on.', { isMeta: true });
      s.reply([text('Nothing to add.')], { model: '<synthetic>' });
    },
    'reply-under-an-old-prompt': (s) => {
      const [old] = s.turn();
      s.turn()[1].parentUuid = old.uuid;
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
  'conflict-markers': {
    'two-machines': (s) => {
      const fork = s.tip;
      s.lines.push('<<<<<<< HEAD\n');
      const ours = s.turn();
      s.tip = fork;
      const theirs = s.turn();
      s.tip = ours[1].uuid;
      s.turn();
      s.lines.splice(-4, 2);
      s.lines.push('=======\n', ...theirs, '>>>>>>> origin/main\n');
    },
  },
  'broken-lines': {
    'torn-last-line': (s) => s.spoil(s.ask(), (json) => upTo(json, 'say-', 7)),
    'torn-from-a-second-terminal': (s) => {
      const early = s.tip;
      s.turn();
      s.spoil(
        s.unsent(() => s.ask(undefined, { parentUuid: early })),
        (json) => upTo(json, 'say-', 7),
      );
    },
    'ends-inside-a-summary': (s) =>
      s.spoil(s.unsent(() => s.compact()).summary, (json) => `${upTo(json, 'Summary')}The beds are du`),
    'tail-in-utf16': (s) => {
      const tail = s.turn().map((line) => `${JSON.stringify(line).replace('Prompt', '上庭')}\r\n`);
      s.lines.splice(-2, 2, Buffer.from(`\ufeff${tail.join('')}`, 'utf16le'));
    },
  },
  'duplicate-uuid': {
    'compacted-file-twice': (s) => {
      s.compact();
      s.turn();
      s.lines.push(...copies(s.lines));
    },
    'kept-tail-through-a-replay': (s) => {
      const old = s.turn();
      const { tail, compactMetadata } = s.compact(() => [
        s.turn(),
        s.link({ type: 'system', subtype: 'turn_duration' }),
      ]);
      s.lines.splice(s.lines.indexOf(tail[2]), 0, ...copies(old));
      tail[2].parentUuid = old[1].uuid;
      compactMetadata.preservedMessages.uuids = tail.map(({ uuid }) => uuid);
      s.turn();
    },
  },
  'line-order': {
    'leaf-before-parent': (s) => {
      s.rewound();
      swap(s, ...s.turn());
    },
  },
  'stranded-reply': {
    'notice-on-compacted-history': (s) => {
      const parentUuid = s.tip;
      s.compact();
      s.turn();
      s.link({ parentUuid, type: 'system', subtype: 'turn_duration' });
    },
  },
  'hidden-branch': {
    'late-result': (s) => {
      const [prompt, call] = [s.ask(), s.call()];
      const [asked] = s.reply([call]);
      const content = s.tag();
      s.tip = prompt.uuid;
      s.turn();
      s.answer(call, { content }, { parentUuid: asked.uuid });
    },
    'late-result-after-a-rewind': (s) => {
      const [fork, call] = [s.tip, s.call()];
      const [asked] = s.unsent(() => s.ask() && s.reply([call]));
      s.tip = fork;
      s.turn();
      s.unsent(() => s.answer(call, {}, { parentUuid: asked.uuid }));
    },
    'notice-on-an-old-line': (s) => {
      const parentUuid = s.tip;
      s.turn();
      s.link({ parentUuid, type: 'system', subtype: 'away_summary', content: 'Back now.' });
    },
    'second-session-compacted': (s) => {
      const first = s.expected;
      [s.tip, s.stamp.sessionId] = [null, s.newId()];
      s.turn();
      s.compact();
      s.expected.push(...first.slice(0, 3));
      s.turn();
    },
    'two-sessions': (s) => {
      s.tip = null;
      s.stamp.sessionId = s.newId();
      s.turn();
    },
  },
  compaction: {
    'ends-on-a-second-boundary': (s) => {
      keptTurn(s);
      s.turn();
      s.unsent(() => s.compact());
      s.lines.pop();
    },
  },
  branches: {
    'queued-prompt': (s) => {
      s.rewound();
      s.turn();
    },
    'command-off-the-root': (s) => {
      s.expected.length = 1;
      s.ask('<bash-input>ls</bash-input>', { parentUuid: s.lines[0].uuid });
    },
  },
};
