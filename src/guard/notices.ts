// What the hooks say. It holds no conversation text.

import type { Finding } from '../api.ts';
import { NOTICE_START } from '../edits/drop-notices.ts';
import { asksForTrim, asksToDropMedia, type Remedy } from '../operations/remedy.ts';
import type { TrimOutlook } from '../operations/trim-outlook.ts';
import { inert } from '../report/inert.ts';
import type { Session } from '../session/resume/session.ts';
import { count, number, preview } from '../session/text/words.ts';
import { stemOf } from '../store/layout.ts';

const notice = (...rows: (string | false | undefined)[]) =>
  NOTICE_START + rows.flatMap((row) => (row ? inert(row) : [])).join('\n');

/** The first fault. Its cost, which follows the semicolon, the headline gives for this very client. */
function causeOf([first, ...others]: readonly Finding[]): string | undefined {
  const fault = first && preview(first.message.replace(/; resume would forget.*/, ''), 200);
  return first && `${first.check}: ${fault}${others.length ? ` (and ${number(others.length)} more)` : ''}`;
}

/** How many of the whole session's messages this client has not loaded. */
function missingFrom(session: Session, whole: Session, isOldClient: boolean): number {
  const loaded = new Set(session.resumes[isOldClient ? 1 : 0].lines.map(({ uuid }) => uuid));
  const lacking = whole.sent.filter((line) => line.isCounted && !loaded.has(line.uuid));
  // A result that a repair makes up was never said.
  return lacking.filter((line) => !line.hasResult || line.isRestored || session.nodeOf(line)).length;
}

/** Only warnings: the file is damaged, and the model has not suffered by it. */
export const isHarmless = ({ cured, left }: Remedy) =>
  cured.length > 0 && !left.length && cured.every(({ severity }) => severity === 'warning');

const STATES = { own: 'is damaged', parent: 'is the fork of a damaged one', twin: 'went on under another id' };

function headline(session: Session, remedy: Remedy, isOldClient: boolean): string {
  const { whole, cured, left, base } = remedy;
  const missing = missingFrom(session, whole, isOldClient);
  if (missing)
    return `this session ${STATES[base?.kind ?? 'own']}, and the model is missing ${number(missing)} of its ${count(whole.resumedMessages, 'message')}. A /compact now would leave them out.`;
  if (isHarmless(remedy)) return "this session's file is damaged, though the model is missing nothing so far.";
  if (!cured.length && left.some(asksForTrim)) return 'this session is too long for the model.';
  return cured.length || left.length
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
  return notice(
    headline(session, remedy, isOldClient),
    causeOf([...remedy.cured, ...remedy.left]),
    needsChoice && `Not all of it can be repaired unasked. For the choices, run: cdce doctor ${id}`,
    copy && wayOut(remedy),
    copy && `/resume ${stemOf(copy)}`,
  );
}

export const trimNotice = (id: string, { tokens, window, frees, maxTokens }: TrimOutlook) =>
  notice(
    `the context holds about ${number(tokens)} of ${number(window)} tokens, so the client will soon summarise the dialogue.`,
    `A trim would free about ${number(frees)} and keep every prompt and reply. To have one, type these in turn:`,
    '/clear',
    `! cdce trim ${id} --max-tokens ${maxTokens}`,
    `/resume ${id}`,
  );
