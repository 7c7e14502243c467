// What the hooks say. It holds no conversation text.

import type { Finding } from '../api.ts';
import type { Remedy } from '../operations/remedy.ts';
import { inert } from '../report/inert.ts';
import type { Session } from '../session/resume/session.ts';
import { count, number, preview } from '../session/text/words.ts';
import { stemOf } from '../store/layout.ts';
import { asksForTrim, asksToDropMedia } from './copy.ts';

const lines = (...rows: (string | false | undefined)[]) => rows.flatMap((row) => (row ? inert(row) : [])).join('\n');

const causeOf = ([first, ...others]: readonly Finding[]) =>
  first &&
  `${first.check}: ${preview(first.message, 200)}${others.length ? ` (and ${number(others.length)} more)` : ''}`;

/** How many of the whole session's messages this client has not loaded. */
function missingFrom(session: Session, whole: Session, isOldClient: boolean): number {
  const loaded = new Set(session.resumes[isOldClient ? 1 : 0].lines.map(({ uuid }) => uuid));
  const lacking = whole.sent.filter((line) => line.isCounted && !loaded.has(line.uuid));
  // A result that a repair makes up was never said.
  return lacking.filter((line) => !line.hasResult || line.isRestored || session.nodeOf(line)).length;
}

function headline(session: Session, { session: whole, cured, left, isNeeded }: Remedy, isOldClient: boolean): string {
  const missing = missingFrom(session, whole, isOldClient);
  if (missing)
    return `this session is damaged, and the model is missing ${number(missing)} of its ${count(whole.resumedMessages, 'message')}.`;
  if (!isNeeded && left.some(asksForTrim)) return 'this session is too long for the model.';
  return isNeeded || cured.length || left.length
    ? 'this session is damaged, so requests may fail or carry the wrong history.'
    : 'this session was repaired while it was being loaded, so the model may be missing part of it.';
}

function wayOut({ left }: Remedy): string {
  const form = left.some(asksForTrim) ? 'trimmed to fit' : left.some(asksToDropMedia) ? 'without that file' : 'whole';
  return `To go on with the session ${form}, and all that you say until then, type:`;
}

/** `copy` is the file that cures it, if one does. */
export function damageNotice(id: string, session: Session, remedy: Remedy, isOldClient: boolean, copy?: string) {
  const needsChoice = remedy.left.some((finding) => !asksForTrim(finding) && !asksToDropMedia(finding));
  return lines(
    `cdce: ${headline(session, remedy, isOldClient)}`,
    causeOf([...remedy.cured, ...remedy.left]),
    needsChoice && `Not all of it can be repaired unasked. For the choices, run: cdce doctor ${id}`,
    copy && wayOut(remedy),
    copy && `/resume ${stemOf(copy)}`,
  );
}

export const twinNotice = (twin: string, further: number) =>
  lines(
    `cdce: this session went on under another id, and the model is missing the last ${count(further, 'message')}.`,
    'To go on from there, type:',
    `/resume ${stemOf(twin)}`,
  );
