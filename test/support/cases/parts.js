import { text } from '../session-builder.js';

export const search = (id) => ({ type: 'server_tool_use', id, name: 'web_search', input: { query: 'frost dates' } });
export const found = (id) => ({ type: 'web_search_tool_result', tool_use_id: id, content: [] });
export const serverId = (s) => `srvtoolu_${s.newId().slice(-12)}`;

/** A turn whose reply is `blocks`, followed by its own words. */
export const replyWith = (blocks, fields) => (s) => {
  s.ask();
  s.reply([...blocks(s), text(s.tag())], fields);
};
export const promptWith = (block) => (s) => {
  s.ask([block, text(s.tag())]);
  s.reply();
};
export const editing = (write, change) => (s) => change(write(s), s);
export function onlyFirstTagged() {
  let calls = 0;
  return () => (calls++ ? { content: 'Read.' } : {});
}
export const turn = (s) => s.turn();
export const keptTurn = (s) => s.compact(() => s.toolTurn());

export const failing = (message, write) => (s) => [write(s), s.ask(), s.apiError(`API Error: 400 ${message}`)];
