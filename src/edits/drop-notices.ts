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

const message = "the guard's messages are out of date";

/** A resume shows stored messages again, and a session that is whole should not be called damaged. */
export const dropNoticesEdit: Edit = {
  id: 'guard',
  *plan({ lines }) {
    const stale = lines.filter(isNotice);
    if (!stale.length) return;
    yield {
      line: stale[0],
      message,
      action: 'remove them',
      apply(draft) {
        draft.release(stale, message);
        for (const line of stale) draft.remove(line);
      },
    };
  },
};
