import type { Problem } from '../../engine/step.ts';
import { errorAt, type RecordedError, standingErrors } from '../../session/api-error/api-error.ts';
import type { Session } from '../../session/resume/session.ts';
import { type Check, type Context, error, note } from '../check.ts';
import { unexplained } from '../unexplained.ts';

/** The first fault in the file that can give this error. */
async function causeOf(recorded: RecordedError, { topicsOf, faultsOf, conversationChecks }: Context) {
  const topics = recorded.subject === 'unstated' ? conversationChecks : topicsOf(recorded);
  for (const topic of topics) {
    const [fault] = topic === recordedError ? [] : await faultsOf(topic);
    if (fault) return { id: topic.id, line: fault.line };
  }
  return undefined;
}

function suspectedMedia(session: Session, recorded: RecordedError): Problem | undefined {
  const { errors, suspects } = unexplained(session);
  const [first] = suspects;
  if (!first || recorded.subject !== errors.at(-1)?.subject) return undefined;
  const lines = [...new Set(suspects.map(({ line }) => session.numberOf(line)))];
  const message = `the API has refused every request since this ${first.type === 'image' ? 'image' : 'PDF'}, though it looks sound`;
  return { ...error(first.line, message), next: `fix TARGET --drop-media ${lines.join(' ')}` };
}

async function verdictOn(recorded: RecordedError, session: Session, context: Context): Promise<Problem | undefined> {
  const { line, subject, names } = recorded;
  const isStanding = standingErrors(session).includes(recorded);
  const cause = isStanding || subject !== 'unstated' ? await causeOf(recorded, context) : undefined;
  if (cause) {
    const at = cause.line ? ` at line ${session.numberOf(cause.line)}` : '';
    return cause.line === line ? undefined : note(line, `the API error recorded here comes from ${cause.id}${at}`);
  }
  const id = context.topicsOf(recorded)[0]?.id ?? recordedError.id;
  const what = id === recordedError.id ? 'an API error' : `an API error (${id})`;
  if (!isStanding) return note(line, `${what} is recorded here, but the API has answered since`);
  const named = session.blocks.find((block) => block.id && names.has(block.id));
  const where = named ? ` that names the call at line ${session.numberOf(named.line)}` : '';
  const message = `${what}${where} is recorded here; if it comes back with no fault left in the file, update the client, or try without your gateway and MCP servers`;
  return suspectedMedia(session, recorded) ?? { ...note(line, message), next: `explain ${id}` };
}

export const recordedError: Check = {
  id: 'recorded-error',
  phase: 'metadata',
  summary: 'Ties each kind of API error that the session records to its cause.',
  cause:
    'The client stores each API error as a reply. One that the session ends on is evidence for the other checks, by its subject, whichever vendor or gateway worded it. Refusals that give no reason and begin right after an image or PDF are an error at that line. Otherwise, with no fault in the file, either it was repaired since, or the request was at fault: a client bug, a gateway, or an MCP tool definition.',
  repair:
    '`fix --drop-media LINE` takes out a suspected image or PDF. Otherwise resume again. If the error comes back, update the client, then try without the gateway or MCP servers, then `cdce strip-thinking`, then `/rewind`.',
  clients: 'All versions.',
  subjects: ['unstated'],
  async find(session, context) {
    // The last of each kind: people retry, and the same error piles up.
    const errors = session.sent.filter((line) => line.apiError).map(errorAt);
    const problems: Problem[] = [];
    for (const [subject, recorded] of new Map(errors.map((recorded) => [recorded.subject, recorded]))) {
      const problem = subject && subject !== 'service' && (await verdictOn(recorded, session, context));
      if (problem) problems.push(problem);
    }
    return problems;
  },
};
