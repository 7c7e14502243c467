import { mapStrings } from '../../session/json.ts';
import { type Check, error } from '../check.ts';

const SENT_FIELDS = ['message', 'attachment', 'content'];

export const loneSurrogate: Check = {
  id: 'lone-surrogate',
  phase: 'conversation',
  summary: 'No text holds half of a surrogate pair.',
  cause: 'Tool output or input was cut in the middle of an emoji. The API cannot parse a request that holds the half.',
  repair:
    'Puts U+FFFD in its place. If the error stays with a clean file, look at MCP tool descriptions and CLAUDE.md.',
  clients: 'Clients from 2.1.132 clean it on load, though it was still reported on 2.1.161.',
  subjects: ['surrogate'],
  *find({ sent }) {
    for (const line of sent) {
      if (!line.illFormed || line.apiError !== undefined) continue;
      yield error(line, 'text holds half of an emoji; the API answers "The request body is not valid JSON"', {
        action: 'replace it with U+FFFD',
        apply(draft) {
          draft.update(line, (record) => {
            for (const key of SENT_FIELDS)
              if (key in record) record[key] = mapStrings(record[key], (text) => text.toWellFormed());
          });
          draft.release([line], 'half of a character cannot be sent');
        },
      });
    }
  },
};
