import stringify from 'fast-json-stable-stringify';
import { type Draft, readBlock } from '../../engine/draft.ts';
import type { Problem } from '../../engine/step.ts';
import { asObject } from '../../session/json.ts';
import { isCall, isResult } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import type { Line } from '../../session/record/line.ts';
import type { Pair } from '../../session/record/pairing.ts';
import { contentOf, setContent } from '../../session/record/record.ts';
import { toolPairing, turnEnd } from '../../session/resume/exchanges.ts';
import type { Session } from '../../session/resume/session.ts';
import { type Check, error } from '../check.ts';
import { dropping, keepingAsText } from './as-text.ts';

const NO_RESULT = 'No result was recorded for this call. It may or may not have run.';

/** The calls that a model made before it handed its reply over to another. They never run. */
function abandonedCalls({ exchanges, blocks }: Session): Set<Block> {
  if (!blocks.some(({ type }) => type === 'fallback')) return new Set();
  return new Set(
    exchanges.flatMap(({ reply }) => {
      const own = reply.flatMap((line) => line.blocks);
      return own.slice(0, own.findLastIndex(({ type }) => type === 'fallback') + 1).filter(isCall);
    }),
  );
}

/** Results that are in the file and not sent, by the id that they answer. */
function unsentResults(session: Session): Map<string | undefined, Block> {
  const lines = session.lines.filter((line) => line.hasResult && session.isMain(line) && !session.nodeOf(line)?.isSent);
  return new Map(lines.flatMap((line) => line.blocks.filter(isResult)).map((result) => [result.id, result]));
}

/** Puts a result after `end`. Its whole record moves, unless other content or a rewound reply needs it where it is. */
function bringUp(draft: Draft, result: Block, end: Line) {
  const { line } = result;
  const node = draft.session.nodeOf(line);
  const isSent = node?.isSent && node.line === line;
  if (isSent) draft.release([line], 'the result moves up to its call');
  if (line.blocks.length === 1 && (isSent || (node?.line === line && !node.children.length)))
    return draft.moveAfter(end, line);
  const { toolUseResult, sourceToolAssistantUUID } = line.blocks.filter(isResult).length === 1 ? line.peek() : {};
  const message = { role: 'user', content: [readBlock(result)] };
  draft.insertAfter(end, { type: 'user', message, toolUseResult, sourceToolAssistantUUID });
  if (isSent) draft.removeBlock(result);
}

function unanswered(session: Session, call: Block, end: Line, real: Block | undefined): Problem {
  const fate = 'the API refuses that, or the client drops the call';
  if (!real) {
    const content = [{ type: 'tool_result', tool_use_id: call.id, content: NO_RESULT, is_error: true }];
    return error(call.line, `a tool call is not answered; ${fate}`, {
      action: 'add a result that says so',
      apply: (draft) => draft.insertAfter(end, { type: 'user', message: { role: 'user', content } }),
    });
  }
  const where = `${session.nodeOf(real.line)?.isSent ? 'late' : 'off the chain'}, at line ${session.numberOf(real.line)}`;
  return error(call.line, `a tool call is not answered: its result is ${where}; ${fate}`, {
    action: 'put the result after the call',
    apply: (draft) => bringUp(draft, real, end),
  });
}

/** A result that says the call is still running leaves room for another. */
function* doubles({ results }: Pair<Block>): Generator<Problem> {
  const closing = results.findIndex(({ result }) => result.status !== 'running');
  const [first, ...others] = closing < 0 ? [] : results.slice(closing).map(({ result }) => result);
  for (const other of others) {
    const isCopy = first && stringify(readBlock(other)) === stringify(readBlock(first));
    const repair = isCopy
      ? dropping(other, 'remove the copy', 'the same result is sent already')
      : keepingAsText([other]);
    yield error(other.line, 'a tool call is answered twice, which the API refuses', repair);
  }
}

function* pairProblems(session: Session): Generator<Problem> {
  const { exchanges } = session;
  const pairing = toolPairing(session);
  const abandoned = abandonedCalls(session);
  const orphans = new Set(pairing.orphans.filter(({ line }) => !line.isReply));
  const early = new Map([...orphans].map((result) => [result.id, result]));
  let unsent: Map<string | undefined, Block> | undefined;
  for (const pair of pairing.pairs) {
    const { call, turn, results } = pair;
    const answer = results[0];
    if (!isCall(call) || answer?.result.line.isReply) {
      // What lies inside replies is the business of server-tools.
      for (const { result } of results) if (!result.line.isReply) orphans.add(result);
    } else if (abandoned.has(call)) {
      const repair = answer
        ? keepingAsText([call, ...results.map(({ result }) => result)])
        : dropping(call, 'drop the call', 'the call never ran, since another model took over');
      yield error(call.line, 'a tool call stands before a fallback block, which the API refuses', repair);
    } else {
      if (results.length > 1) yield* doubles(pair);
      const exchange = answer?.turn === turn ? undefined : exchanges[turn];
      // At the very end the tool may still be running, and the client closes the call itself.
      const isOpenEnd = exchange === exchanges.at(-1) && exchange?.after.every((line) => line.hasResult);
      const end = exchange && !isOpenEnd && turnEnd(session, exchange);
      if (!end) continue;
      unsent ??= unsentResults(session);
      const orphan = answer ? undefined : early.get(call.id);
      const offChain = unsent.get(call.id);
      const found =
        orphan && orphans.delete(orphan)
          ? orphan
          : offChain && offChain.line.number >= call.line.number
            ? offChain
            : undefined;
      yield unanswered(session, call, end, answer?.result ?? found);
    }
  }
  for (const result of orphans)
    yield error(
      result.line,
      'a tool result has no call before it; the API refuses that, or the client drops it',
      keepingAsText([result]),
    );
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
    'An interrupt, a kill or a lost write left a call with no result. Or a result came late, twice, or after a compaction took its call. Parallel results on side branches are normal, as are an open call at the very end and further results of a call marked as running.',
  repair:
    'Moves the record of the real result into place where the file has it, and otherwise adds one that says none was recorded. A result with no call becomes text. A call before a `fallback` block never ran, and is dropped.',
  clients: 'Older clients fail with a 400. The tested ones mostly drop the call or the result, silently.',
  subjects: ['tool-pair'],
  *find(session) {
    yield* pairProblems(session);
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
