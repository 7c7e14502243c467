import { tryParse } from '../../session/json.ts';
import { toolPairing } from '../../session/resume/exchanges.ts';
import { type Check, error } from '../check.ts';

export const toolDisplay: Check = {
  id: 'tool-display',
  phase: 'metadata',
  summary: 'The copy of a tool result that is kept for display can be drawn.',
  cause:
    "Another program stored a TaskOutput result's `toolUseResult` as plain text, where the client expects JSON. The model is never sent that field.",
  repair: 'Drops the field. The result itself stays.',
  clients: 'The screen of 2.1.114 crashes on resume; 2.1.358 goes on.',
  mayCause: /JSON Parse error: (Unrecognized token|Unexpected identifier)/i,
  *find(session) {
    for (const { call, results } of toolPairing(session).pairs) {
      if (call.name !== 'TaskOutput') continue;
      // A failed call is drawn from its content, and the client itself stores plain text beside it.
      for (const { result } of results.filter(({ result }) => !result.isError)) {
        const display = result.line.peek().toolUseResult;
        if (typeof display !== 'string' || !display || tryParse(display) !== undefined) continue;
        yield error(
          result.line,
          "a TaskOutput result's display copy is not JSON; client 2.1.114 crashes as it draws it",
          {
            action: 'drop the copy kept for display',
            apply: (draft) => draft.set(result.line, { toolUseResult: undefined }),
          },
        );
      }
    }
  },
};
