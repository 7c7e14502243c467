import { type Check, type Context, note } from '../check.ts';

/** As against an outage, a rate limit or a login. */
export function isAboutRequest(errorText: string, topicsOf: Context['topicsOf']): boolean {
  const [topic] = topicsOf(errorText);
  return topic ? topic.id !== 'service' : /\b400\b|invalid_request/.test(errorText);
}

export const recordedError: Check = {
  id: 'recorded-error',
  phase: 'metadata',
  summary: 'Ties each kind of API error that the session records to its cause.',
  cause:
    'The client stores each API error as a reply. One that the session ends on counts as evidence for the other checks. If no check finds its cause in the file, either it was repaired since, or the request was at fault: a client bug, a gateway, or an MCP tool definition.',
  repair:
    'None. Resume again. If the error comes back, update the client, then try without the gateway or MCP servers, then `cdce strip-thinking`, then `/rewind`.',
  clients: 'All versions.',
  *find(session, { faults, topicsOf }) {
    // The last of each kind: people retry, and the same error piles up.
    const byTopic = new Map(
      session.sent.filter((line) => line.apiError).map((line) => [topicsOf(line.apiError ?? '')[0]?.id, line]),
    );
    for (const [id, line] of byTopic) {
      const text = line.apiError ?? '';
      if (!isAboutRequest(text, topicsOf)) continue;
      const cause = topicsOf(text).find((topic) => faults.has(topic.id))?.id;
      if (cause) {
        const at = faults.get(cause);
        if (at !== line)
          yield note(
            line,
            `the API error recorded here comes from ${cause}${at ? ` at line ${session.numberOf(at)}` : ''}`,
          );
        continue;
      }
      if (!session.pendingErrors.includes(line)) {
        yield note(line, `an API error${id ? ` (${id})` : ''} is recorded here, but the API has answered since`);
        continue;
      }
      const named = session.blocks.find((block) => block.id && block.id.length > 8 && text.includes(block.id));
      const where = named ? ` that names the call at line ${session.numberOf(named.line)}` : '';
      const message = `an API error${id ? ` (${id})` : ''}${where} is recorded, but the file holds no cause for it now; if it comes back, update the client, or try without your gateway and MCP servers`;
      yield { ...note(line, message), next: `explain ${id ?? 'recorded-error'}` };
    }
  },
};
