import type { Edit } from '../engine/step.ts';
import { asObject, asString } from '../session/json.ts';
import type { Line } from '../session/record/line.ts';

/** How the guard's messages begin. The client stores them in the session, so never change it. */
export const NOTICE_START = 'cdce: ';

function isNotice(line: Line): boolean {
  if (line.type !== 'attachment' || !line.text.includes(NOTICE_START)) return false;
  const { type, content, stdout } = asObject(line.read().attachment) ?? {};
  if (type === 'hook_system_message') return asString(content)?.startsWith(NOTICE_START) ?? false;
  return type === 'hook_success' && (asString(stdout)?.startsWith(`{"systemMessage":"${NOTICE_START}`) ?? false);
}

/** A resume shows stored messages again, and a session that is whole should not be called damaged. */
export const dropNoticesEdit: Edit = {
  id: 'guard',
  *plan({ lines }) {
    const notices = lines.filter(isNotice);
    const message = "the guard's messages are out of date";
    if (!notices.length) return;
    yield {
      line: notices[0],
      message,
      action: 'remove them',
      apply(draft) {
        draft.release(notices, message);
        for (const line of notices) draft.remove(line);
      },
    };
  },
};
