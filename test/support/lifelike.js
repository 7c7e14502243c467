import { dice } from './damage.js';
import { SessionBuilder, text, thought } from './session-builder.js';

const PHRASES = [
  'The north bed needs compost before the beans go in.',
  'Set the timer to "early" and leave it so.',
  'Tomatoes: 庭の南側 🌱, café grounds on top.',
  'See C:\\garden\\plan.txt\n\n- water\n- weed',
];

/** A healthy session with rewinds, compactions and parallel calls, and with the `usage` that the API would record. */
export function lifelikeSession(seed) {
  const d = dice(`session/${seed}`);
  const s = new SessionBuilder(`lifelike/${seed}`);
  const words = () => `${s.tag()} ${d.pick(PHRASES).repeat(1 + d.below(3))}`;
  const SYSTEM = 9000;
  let context = { sent: SYSTEM, cached: SYSTEM };
  const say = (line) => {
    context = { ...context, sent: context.sent + Math.ceil(JSON.stringify(line.message.content).length / 5) };
    return line;
  };
  function reply(...blocks) {
    const { sent, cached } = context;
    const usage = {
      input_tokens: 0,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: sent - cached,
      output_tokens: 60,
    };
    context = { sent, cached: sent };
    return s.reply(blocks, { usage }).map(say);
  }
  function turn() {
    say(s.ask(words()));
    if (!d.below(3)) s.link({ type: 'attachment', attachment: { type: 'date_change', newDate: '2026-03-02' } });
    const calls = Array.from({ length: d.pick([0, 1, 1, 3]) }, () => s.call());
    const asked = calls.length ? reply(thought(), ...calls).slice(1) : [];
    for (const [at, call] of calls.entries())
      say(
        s.answer(call, { content: words() }, { parentUuid: asked[at].uuid, sourceToolAssistantUUID: asked[at].uuid }),
      );
    reply(text(words()));
    if (d.below(2)) s.link({ type: 'system', subtype: 'turn_duration', durationMs: 900 });
    if (seed % 2) s.meta('last-prompt', { leafUuid: s.tip });
  }
  function rewind() {
    const [fork, before] = [s.tip, context];
    s.unsent(turn);
    [s.tip, context] = [fork, before];
  }
  function compact() {
    const keepsTail = d.below(2);
    context = { sent: SYSTEM + 40, cached: SYSTEM };
    s.compact(keepsTail ? () => [say(s.ask(words())), reply(text(words()))] : undefined);
  }
  turn();
  for (let events = 1 + d.below(4); events > 0; events--) {
    d.pick([turn, rewind, compact])();
    turn();
  }
  return s;
}
