import stringify from 'fast-json-stable-stringify';
import { type Draft, readBlock } from '../../engine/draft.ts';
import type { Problem } from '../../engine/step.ts';
import { removing, replacing } from '../../engine/step.ts';
import { asObject } from '../../session/json.ts';
import { isCall, isResult } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import type { Line } from '../../session/record/line.ts';
import { contentOf, setContent } from '../../session/record/record.ts';
import type { Exchange } from '../../session/resume/exchanges.ts';
import type { Session } from '../../session/resume/session.ts';
import { flatten } from '../../session/text/readable.ts';
import { type Check, error } from '../check.ts';

const NO_RESULT = 'No result was recorded for this call. It may or may not have run.';

interface Faults {
  /** Each with the last line of its turn on the path. */
  unanswered: Map<Block, Line>;
  orphans: Set<Block>;
  /** A second result, and the first. */
  doubles: Map<Block, Block>;
}

function turnEnd(session: Session, { reply, after }: Exchange): Line | undefined {
  const lines = new Set([...reply, ...after.filter((line) => line.hasResult)]);
  let end: Line | undefined;
  for (const line of lines) {
    const node = session.nodeOf(line);
    if (node?.isOnPath && (!end || node.index > (session.nodeOf(end)?.index ?? 0))) end = line;
  }
  return end;
}

function faultsOf(session: Session): Faults {
  const faults: Faults = { unanswered: new Map(), orphans: new Set(), doubles: new Map() };
  for (const exchange of session.exchanges) {
    const { reply, after } = exchange;
    if (!after.some((line) => line.hasResult) && !reply.some((line) => line.blocks.some(isCall))) continue;
    const calls = new Map<string | undefined, Block>();
    const answers = new Map<string | undefined, Block>();
    for (const line of reply) for (const block of line.blocks) if (isCall(block)) calls.set(block.id, block);
    for (const line of after) {
      for (const block of line.blocks) {
        if (!isResult(block)) continue;
        const first = answers.get(block.id);
        if (!calls.has(block.id)) faults.orphans.add(block);
        else if (!first) answers.set(block.id, block);
        else if (readBlock(first).status !== 'running') faults.doubles.set(block, first);
      }
    }
    // At the very end the tool may still be running, and the client closes the call itself.
    const isOpenEnd = exchange === session.exchanges.at(-1) && after.every((line) => line.hasResult);
    const end = answers.size < calls.size && !isOpenEnd ? turnEnd(session, exchange) : undefined;
    if (end) for (const [id, call] of calls) if (!answers.has(id)) faults.unanswered.set(call, end);
  }
  return faults;
}

function* unansweredProblems(session: Session, { unanswered, orphans }: Faults): Generator<Problem> {
  if (!unanswered.size) return;
  const unsent = session.lines.flatMap((line) =>
    line.hasResult && session.isMain(line) && !session.nodeOf(line)?.isSent ? line.blocks.filter(isResult) : [],
  );
  const strays = new Map([...unsent, ...orphans].map((result) => [result.id, result]));
  const inReplies = new Set(session.blocks.flatMap((block) => (isResult(block) && block.line.isReply ? block.id : [])));
  for (const [call, end] of unanswered) {
    // That pair is the business of server-tools.
    if (inReplies.has(call.id)) continue;
    const stray = strays.get(call.id);
    const isLate = stray !== undefined && orphans.delete(stray);
    const real = isLate || (stray && stray.line.number >= call.line.number) ? stray : undefined;
    const answer = (draft: Draft) => {
      const result = real
        ? readBlock(real)
        : { type: 'tool_result', tool_use_id: call.id, content: NO_RESULT, is_error: true };
      draft.insertAfter(end, { type: 'user', message: { role: 'user', content: [result] } });
      if (real && isLate) draft.removeBlock(real);
    };
    const where =
      real && `its result is ${isLate ? 'late, at' : 'off the chain, at'} line ${session.numberOf(real.line)}`;
    yield error(
      call.line,
      `a tool call is not answered${where ? `: ${where}` : ''}; the API refuses that, or the client drops the call`,
      {
        action: real ? 'put the result after the call' : 'add a result that says so',
        apply: answer,
      },
    );
  }
}

function resultsFirst(draft: Draft, line: Line) {
  draft.update(line, (record) => {
    const rank = (block: unknown) => Number(asObject(block)?.type !== 'tool_result');
    setContent(
      record,
      contentOf(record).toSorted((a, b) => rank(a) - rank(b)),
    );
  });
}

export const toolPairs: Check = {
  id: 'tool-pairs',
  phase: 'conversation',
  summary: 'Each tool call is answered once, first thing in the next message.',
  cause:
    'An interrupt, a kill or a lost write left a call with no result. Or a result came late, twice, or after a compaction took its call. Parallel results on side branches are normal, as is an open call at the very end.',
  repair:
    'Moves the real result into place where the file has it, and otherwise adds one that says none was recorded. A result with no call becomes text.',
  clients: 'Older clients fail with a 400. The tested ones mostly drop the call or the result, silently.',
  errors:
    /found without tool_result blocks|tool use concurrency|found in tool_result blocks|orphaned tool_result|must have a single result|multiple tool_result blocks|tool_result blocks must come first|Tool result missing/i,
  *find(session) {
    const faults = faultsOf(session);
    yield* unansweredProblems(session, faults);
    const asText = (block: Block) => replacing(block, 'keep it as text', (value) => flatten(value, true));
    for (const block of faults.orphans)
      yield error(
        block.line,
        'a tool result has no call before it; the API refuses that, or the client drops it',
        asText(block),
      );
    for (const [block, first] of faults.doubles) {
      const isCopy = stringify(readBlock(block)) === stringify(readBlock(first));
      yield error(
        block.line,
        'a tool call is answered twice, which the API refuses',
        isCopy ? removing([block], 'remove the copy') : asText(block),
      );
    }
    for (const line of session.sent) {
      if (line.blocks.length < 2 || line.type !== 'user') continue;
      const firstOther = line.blocks.findIndex((block) => !isResult(block));
      if (firstOther < 0 || line.blocks.findLastIndex(isResult) < firstOther) continue;
      yield error(line, 'a tool result is not first in its message, which the API refuses', {
        action: 'put it first',
        apply: (draft) => resultsFirst(draft, line),
      });
    }
  },
};
