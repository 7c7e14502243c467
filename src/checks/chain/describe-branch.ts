import type { Branch } from '../../api.ts';
import { textOf } from '../../session/record/record.ts';
import { countMessages } from '../../session/resume/sent.ts';
import type { Session } from '../../session/resume/session.ts';
import { type Node, pathTo } from '../../session/resume/tree.ts';
import { preview } from '../../session/text/words.ts';

/** `first` is where it differs from the other branches. */
export function describeBranch(session: Session, tip: Node, first: Node | undefined): Branch {
  const path = pathTo(tip);
  const own = path.slice(first ? path.indexOf(first) : 0);
  const opening = own.find(({ line }) => line.isCounted && !line.isMeta && textOf(line.peek()).trim())?.line;
  const lastPrompt = path.findLast(({ line }) => line.prompt)?.line.prompt;
  return {
    id: tip.line.uuid ?? '',
    isLive: tip === session.leaf,
    messages: countMessages(tip === session.leaf ? session.sent : path.map(({ line }) => line)),
    lastPrompt: lastPrompt && preview(lastPrompt),
    line: first && session.numberOf(first.line),
    opening: opening && preview(opening.prompt ?? textOf(opening.peek())),
  };
}
