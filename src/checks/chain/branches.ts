import type { Branch } from '../../api.ts';
import { branchesOf } from '../../session/resume/branches.ts';
import { countMessages } from '../../session/resume/sent.ts';
import { type Node, pathTo } from '../../session/resume/tree.ts';
import { count, preview } from '../../session/text/words.ts';
import { BOTH_CLIENTS, type Check, note } from '../check.ts';

const MOST_LISTED = 20;

function summarize(tip: Node, isLive: boolean): Branch {
  const lines = pathTo(tip).map((node) => node.line);
  const prompt = lines.findLast((line) => line.prompt)?.prompt;
  return { id: tip.line.uuid ?? '', isLive, messages: countMessages(lines), lastPrompt: prompt && preview(prompt) };
}

export const branches: Check = {
  id: 'branches',
  phase: 'conversation',
  summary: 'Lists the branches that a resume does not send.',
  cause:
    'A rewind leaves a branch behind on purpose. Two terminals on one session, or a command that hangs from an old line, leave the same shape and can hide the real conversation.',
  repair:
    'None unasked, since the file cannot say which it was. `cdce fix TARGET --leaf ID` makes a branch the live one.',
  clients: BOTH_CLIENTS,
  *find(session) {
    const others = branchesOf(session);
    const largest = others.toSorted((a, b) => b.hidden - a.hidden);
    if (!largest[0] || !session.leaf) return;
    const live = { ...summarize(session.leaf, true), messages: countMessages(session.sent) };
    const message = `${count(others.length, 'other branch', 'other branches')}, as a rewind leaves; ${others.length > 1 ? 'the largest' : 'it'} holds ${count(largest[0].hidden, 'message')} that a resume does not send`;
    yield {
      ...note(largest[0].tip.line, message),
      branches: [live, ...largest.slice(0, MOST_LISTED).map(({ tip }) => summarize(tip, false))],
      next: 'fix TARGET --leaf ID',
    };
  },
};
