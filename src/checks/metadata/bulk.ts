import { MIB } from '../../session/limits.ts';
import { type Line, sumBytes } from '../../session/record/line.ts';
import { size } from '../../session/text/words.ts';
import { type Check, note } from '../check.ts';

const isBulk = ({ type }: Line) => type === 'progress' || type.startsWith('api-request');

export const bulk: Check = {
  id: 'bulk',
  phase: 'metadata',
  readsHistory: true,
  summary: 'The file is not mostly records that are never sent.',
  cause:
    '`progress` lines and request logs can grow to gigabytes, and make the client slow or hang. The note appears from 1 MiB and a quarter of the file.',
  repair: '`fix --only bulk` removes them and relinks around them. The conversation is not changed.',
  clients: 'Giant progress lines come mostly from clients before 2.1.83.',
  errors: /out of memory|100% CPU|Cannot create a string longer/i,
  *find({ lines }) {
    const unsent = lines.filter(isBulk);
    const bytes = sumBytes(unsent);
    if (bytes < MIB || bytes < sumBytes(lines) / 4) return;
    yield note(unsent[0], `${size(bytes)} of progress lines and request logs that are never sent`, {
      action: 'remove them',
      apply: (draft) => unsent.map((line) => draft.remove(line)),
    });
  },
};
