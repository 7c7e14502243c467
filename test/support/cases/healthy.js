import { media, pdf, png, text, thought } from '../session-builder.js';
import { editing, found, keptTurn, replyWith, search, turn } from './parts.js';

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
  'retried-reply': (s) => {
    const { uuid } = s.ask();
    s.unsent(() => s.reply());
    s.tip = uuid;
    s.reply();
  },
  'remark-beside-a-parallel-result': (s) => {
    const { results, last } = s.parallelTurn();
    s.lines.splice(s.lines.indexOf(results[1]), 0, {
      ...results[0],
      parentUuid: results[0].uuid,
      uuid: s.newId(),
      isMeta: true,
      sourceToolAssistantUUID: undefined,
      message: { role: 'user', content: 'Skill loaded.' },
    });
    s.tip = last.uuid;
  },
  'resumed-around-an-open-call': (s) => {
    const { uuid } = s.ask();
    s.reply([s.call()]);
    s.tip = uuid;
    s.reply([text('Nothing was asked.')], { model: '<synthetic>' });
  },
  'notice-after-a-rewind': (s) => [s.rewound(), s.ask('<task-notification>Done</task-notification>'), s.turn()],
  'no-slug': editing(turn, (lines) => lines.map((line) => delete line.slug)),
};
