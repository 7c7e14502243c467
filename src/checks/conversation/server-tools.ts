import { readBlock } from '../../engine/draft.ts';
import type { Problem } from '../../engine/step.ts';
import { isCall, isResult, isServerCall, isServerResult } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import { type Exchange, toolPairing } from '../../session/resume/exchanges.ts';
import type { Session } from '../../session/resume/session.ts';
import { vendorsOwn } from '../../session/resume/vendor.ts';
import { citationsAsLinks } from '../../session/text/readable.ts';
import { type Check, error } from '../check.ts';
import { keepingAsText } from './as-text.ts';

const SERVER_ID = /^srvtoolu_[a-zA-Z0-9_]+$/;

const asText = (blocks: Block[], message: string): Problem => error(blocks[0]?.line, message, keepingAsText(blocks));

/** The API keeps adding server tools, so a name is foreign only where a recorded error lists the others. */
function isForeign({ type, id = '', name }: Block, errorText: string): boolean {
  const isRefusedName = errorText.includes('server_tool_use.name') && !errorText.includes(`'${name}'`);
  return type === 'server_tool_use' && (!SERVER_ID.test(id) || isRefusedName);
}

/** A server call may stay open only while the same turn's own calls are answered. */
const isInterruption = ({ reply, after }: Exchange) =>
  after.some((line) => !line.blocks.every(isResult)) ||
  (after.length > 0 && !reply.some((line) => line.blocks.some(isCall)));

function* brokenPairs(session: Session, errorText: string): Generator<Problem> {
  if (!session.blocks.some((block) => block.type.includes('tool_') && !isCall(block) && block.line.isReply)) return;
  const { pairs, orphans } = toolPairing(session);
  const isVendorsOwn = vendorsOwn(session);
  const strays = orphans.filter(({ line }) => line.isReply);
  for (const { call, turn, results } of pairs) {
    const [answer, ...extra] = results.filter(({ result }) => result.line.isReply);
    if ((!answer && isCall(call)) || isVendorsOwn(call.line)) continue;
    for (const { result } of extra) strays.push(result);
    const isRunning = call.status === 'running';
    if (!answer) {
      if (!isRunning) yield asText([call], 'a server tool call has no result in its turn, which the API refuses');
    } else if (isResult(answer.result) || isCall(call))
      yield asText(
        [call, answer.result],
        "a tool's result sits inside the reply, as other providers store it; the API refuses that",
      );
    else if (isForeign(call, errorText))
      yield asText(
        [call, answer.result],
        "a server tool call has another provider's id or name, which the API refuses",
      );
    else if (!isRunning && session.exchanges.slice(turn, answer.turn).some(isInterruption))
      yield asText(
        [call, answer.result],
        "a message stands between a server tool's call and result, which the API refuses",
      );
  }
  for (const result of strays)
    if (!isVendorsOwn(result.line)) yield asText([result], 'a tool result inside a reply has no call before it');
}

function* undecryptable({ blocks }: Session): Generator<Problem> {
  const halves = blocks.filter((block) => isServerCall(block) || isServerResult(block));
  if (halves.length) yield asText(halves, 'the recorded error says that the API cannot decrypt server tool content');
  const cited = blocks.filter(
    (block) => block.hasCitations && JSON.stringify(readBlock(block).citations ?? '').includes('encrypted_index'),
  );
  if (!cited.length) return;
  yield error(cited[0]?.line, 'the recorded error says that the API cannot decrypt a citation', {
    action: 'keep the sources as links',
    apply: (draft) => cited.map((block) => draft.updateBlock(block, citationsAsLinks)),
  });
}

export const serverTools: Check = {
  id: 'server-tools',
  phase: 'conversation',
  summary: "A server tool's call and result stand together in one reply.",
  cause:
    'A reminder or hook output landed between the two while a slow tool such as the advisor ran, or another provider stored its own tool in this form. Encrypted results also fail under another organization, which only a recorded error can show. A call marked as running may stay open.',
  repair: 'Keeps both halves as text.',
  clients:
    'Split pairs are reported from 2.1.162 to 2.1.251. Clients from 2.1.246 drop foreign pairs when they talk to Anthropic directly.',
  subjects: ['server-tool', 'server-secret'],
  *find(session, { recorded }) {
    const isSecret = recorded.some(({ subject }) => subject === 'server-secret');
    yield* isSecret ? undecryptable(session) : brokenPairs(session, recorded.at(-1)?.text ?? '');
  },
};
