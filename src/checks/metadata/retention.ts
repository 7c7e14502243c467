import { NOTICE_DAYS } from '../../session/file/filing.ts';
import { asString } from '../../session/json.ts';
import { count } from '../../session/text/words.ts';
import { type Check, note } from '../check.ts';

export const retention: Check = {
  id: 'retention',
  phase: 'metadata',
  summary: "The client's cleanup will not delete the session within a week.",
  cause:
    "The client deletes a session, with its folder, once its file has not changed for `cleanupPeriodDays` (30 by default). It gives no warning. Managed settings come first, then a project's `.claude/settings.local.json` and `.claude/settings.json`, then your own. Sessions of Claude Desktop are exempt, unless `desktopSessionCleanupPeriodDays` or a managed period is set.",
  repair:
    'None afterwards, unless `cdce undo --list` or your own backups have a copy. To prevent it, run `cdce guard on`, or put `"cleanupPeriodDays": 3650` in `settings.json` in the config folder.',
  clients: 'All versions, by design.',
  errors: /No conversation found with session ID|Session not found on disk|cleanupPeriodDays/i,
  *find(session, { filing }) {
    if (!filing || filing.daysLeft > NOTICE_DAYS || session.isSubagent || !session.leaf) return;
    const isDesktop = /^(claude-desktop|local-agent)/.test(asString(session.leaf.line.peek().entrypoint) ?? '');
    const daysLeft = filing.daysLeft + (isDesktop ? filing.desktopExtraDays : 0);
    if (daysLeft > NOTICE_DAYS) return;
    const key = isDesktop && filing.desktopExtraDays ? 'desktopSessionCleanupPeriodDays' : 'cleanupPeriodDays';
    const when = daysLeft > 0 ? `in ${count(daysLeft, 'day')}` : 'when it next runs';
    yield note(
      undefined,
      `the client's cleanup deletes this session ${when}; raise "${key}" in ${(key === 'cleanupPeriodDays' && filing.retentionSetBy) || 'settings.json'} to keep it`,
    );
  },
};
