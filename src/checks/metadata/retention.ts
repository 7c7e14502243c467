import { count } from '../../session/text/words.ts';
import { type Check, note } from '../check.ts';

const WARNING_DAYS = 7;

export const retention: Check = {
  id: 'retention',
  phase: 'metadata',
  summary: "The client's cleanup will not delete the session within a week.",
  cause:
    'The client deletes a session, with its folder, once its file has not changed for `cleanupPeriodDays` (30 by default). It gives no warning.',
  repair:
    'None afterwards, unless `cdce undo --list` or your own backups have a copy. To prevent it, run `cdce guard on`, or put `"cleanupPeriodDays": 3650` in `settings.json` in the config folder.',
  clients: 'All versions, by design.',
  errors: /No conversation found with session ID|Session not found on disk|cleanupPeriodDays/i,
  *find(session, { filing }) {
    if (!filing || filing.daysLeft > WARNING_DAYS || session.isSubagent || !session.leaf) return;
    const when = filing.daysLeft > 0 ? `in ${count(Math.ceil(filing.daysLeft), 'day')}` : 'when it next runs';
    yield note(
      undefined,
      `the client's cleanup deletes this session ${when}; raise "cleanupPeriodDays" in settings.json to keep it`,
    );
  },
};
