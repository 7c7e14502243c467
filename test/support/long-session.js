import { SessionBuilder, text, thought } from './session-builder.js';

/** 3 MB of parallel tool calls, with usage to match, ending on the API's refusal. */
export function overlongSession() {
  const s = new SessionBuilder('overlong');
  for (let turn = 1; turn <= 60; turn++) {
    const { last } = s.parallelTurn(() => ({ content: `${s.tag()} ${'bed of beans '.repeat(1300)}` }));
    last.message.usage.input_tokens = turn * 16_000;
  }
  s.ask();
  s.apiError('Prompt is too long');
  return s;
}

/** A file of about 1,300 tokens that no other holds. */
export const listing = (name) => Array.from({ length: 150 }, (_, row) => `${name} row ${row}: beans`).join('\n');

/** Turns of thinking, a remark, a read, a file written and a reply. Only what is said has tags. */
export function work(s, turns, from = 0) {
  for (let turn = from; turn < from + turns; turn++) {
    s.ask();
    const read = s.call({ input: { file_path: `bed-${turn}.txt` } });
    s.reply([thought(), text(`Looking ${s.tag()}`), read]);
    s.answer(read, { content: listing(`bed-${turn}`) });
    const write = s.call({ name: 'Write', input: { file_path: `plan-${turn}.txt`, content: listing(`plan-${turn}`) } });
    s.reply([write]);
    s.answer(write, { content: 'Written.' });
    s.reply();
  }
}
