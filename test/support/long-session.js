import { SessionBuilder } from './session-builder.js';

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
