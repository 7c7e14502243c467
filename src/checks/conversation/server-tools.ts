import { readBlock } from '../../engine/draft.ts';
import type { Problem } from '../../engine/step.ts';
import { isCall, isResult, isServerCall, isServerResult } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import type { Session } from '../../session/resume/session.ts';
import { citationsAsLinks, flatten } from '../../session/text/readable.ts';
import { type Check, error } from '../check.ts';

const SERVER_ID = /^srvtoolu_[a-zA-Z0-9_]+$/;
const UNDECRYPTABLE = /encrypted_(content|index)|Failed to decrypt|tool result content could not be processed/i;

const asText = (blocks: Block[], message: string): Problem =>
  error(blocks[0]?.line, message, {
    action: `keep ${blocks.length > 1 ? 'them' : 'it'} as text`,
    apply: (draft) => blocks.map((block) => draft.replaceBlock(block, flatten)),
  });

/** The API keeps adding server tools, so a name is foreign only where a recorded error lists the others. */
function isForeign({ type, id = '', name }: Block, errorText: string): boolean {
  const isRefusedName = errorText.includes('server_tool_use.name') && !errorText.includes(`'${name}'`);
  return type === 'server_tool_use' && (!SERVER_ID.test(id) || isRefusedName);
}

function* brokenPairs({ exchanges, blocks: all }: Session, errorText: string): Generator<Problem> {
  if (!all.some((block) => block.line.isReply && (isServerCall(block) || isServerResult(block) || isResult(block))))
    return;
  let open: Block[] = [];
  for (const [at, { reply, after }] of exchanges.entries()) {
    const calls: Block[] = [];
    for (const { blocks } of reply) {
      for (const block of blocks) {
        if (isServerCall(block)) open.push(block);
        else if (isCall(block)) calls.push(block);
        if (!isServerResult(block) && !isResult(block)) continue;
        const waiting = isResult(block) && !open.some((call) => call.id === block.id) ? calls : open;
        const place = waiting.findLastIndex((other) => other.id === block.id);
        const [call] = place < 0 ? [] : waiting.splice(place, 1);
        if (!call) yield asText([block], 'a tool result inside a reply has no call before it');
        else if (isResult(block))
          yield asText(
            [call, block],
            "a tool's result sits inside the reply, as other providers store it; the API refuses that",
          );
        else if (isForeign(call, errorText))
          yield asText([call, block], "a server tool call has another provider's id or name, which the API refuses");
      }
    }
    // A server call may stay open only while the same turn's own calls are answered.
    const isInterrupted =
      at === exchanges.length - 1 ||
      after.some((line) => !line.blocks.every(isResult)) ||
      (after.length > 0 && !calls.length);
    if (!isInterrupted) continue;
    for (const call of open)
      yield asText([call], 'a server tool call has no result in its turn, which the API refuses');
    open = [];
  }
}

function* undecryptable({ blocks }: Session): Generator<Problem> {
  const halves = blocks.filter((block) => isServerCall(block) || isServerResult(block));
  if (halves.length) yield asText(halves, 'the recorded error says that the API cannot decrypt server tool content');
  const cited = blocks.filter(
    (block) =>
      block.type === 'text' &&
      block.line.isReply &&
      JSON.stringify(readBlock(block).citations ?? '').includes('encrypted_index'),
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
    'A reminder or hook output landed between the two while a slow tool such as the advisor ran, or another provider stored its own tool in this form. Encrypted results also fail under another organization, which only a recorded error can show.',
  repair: 'Keeps both halves as text.',
  clients:
    'Split pairs are reported from 2.1.162 to 2.1.251. Clients from 2.1.246 drop foreign pairs when they talk to Anthropic directly.',
  errors: new RegExp(
    `server_tool_use|server tool|found in \\w+_tool_result blocks|without a corresponding \\w+_tool_result|Unsupported tool content removed|${UNDECRYPTABLE.source}`,
    'i',
  ),
  find: (session, { recorded }) =>
    UNDECRYPTABLE.test(recorded?.text ?? '') ? undecryptable(session) : brokenPairs(session, recorded?.text ?? ''),
};
