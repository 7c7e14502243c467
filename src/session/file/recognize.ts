import { parseRecord } from '../json.ts';
import type { Line } from '../record/line.ts';
import { Refusal } from '../refusal.ts';
import { isRecord } from './salvage/piece.ts';
import { salvage } from './salvage/salvage.ts';
import { firstLines } from './scan.ts';
import { readRange, type Source } from './source.ts';

const SESSION_KEY = /"(parentUuid|sessionId|leafUuid|messageId)"\s*:/;

/** Names what a file is from its start, before the work of reading it. */
export function refuseOtherFormats(head: Buffer): void {
  const text = head.toString('latin1');
  const sessionAt = text.search(SESSION_KEY);
  if (/"chat_messages"\s*:/.test(sessionAt < 0 ? text : text.slice(0, sessionAt)))
    throw new Refusal('this is a claude.ai chat, not a session; import it with `cdce convert`');
  if (text.startsWith('PK\x03\x04'))
    throw new Refusal('this is a zip file, not a session; import a claude.ai export with `cdce convert`');
  if (sessionAt >= 0) return;
  if (/^(\xff\xfe|\xfe\xff|\{\0"\0)/.test(text))
    throw new Refusal('the file is UTF-16 text; a session must be saved as UTF-8');
  // NUL is left out: a crash can leave a run of it at the start of a real session.
  if (head.some((byte) => byte > 0 && byte < 9)) throw new Refusal('this is a binary file, not a session');
}

const isSessionRecord = (line: Line) =>
  line.parent !== undefined || (line.type && line.peek().type && SESSION_KEY.test(line.text));

function mayHoldRecord(bytes: Buffer): boolean {
  const text = bytes.toString('latin1');
  return SESSION_KEY.test(text) && /"(type|parentUuid)"/.test(text);
}

/** As nearly every session does, which spares it the search. */
function startsWithRecord(head: Buffer): boolean {
  const first = head.toString('utf8', 0, head.indexOf(0x0a));
  return SESSION_KEY.test(first) && typeof parseRecord(first)?.type === 'string';
}

/** None where the file is blank. */
function firstTwo(source: Source): Line[] {
  const lines: Line[] = [];
  for (const line of firstLines(source, source.size)) if (!line.isBlank && lines.push(line) > 1) break;
  return lines;
}

/** A repair would take any other JSON for broken lines, and remove it. */
export function refuseOtherContent(source: Source, head: Buffer): void {
  if (startsWithRecord(head)) return;
  for (const line of firstLines(source, source.size, (stretch) => mayHoldRecord(readRange(stretch))))
    if (isSessionRecord(line)) return;
  const [only, ...others] = firstTwo(source);
  if (!only) return;
  const start = others.length ? head : Buffer.from(only.text);
  const found = salvage(mayHoldRecord(start) ? [start] : []).flat();
  const pieces = found.filter((piece) => piece.kind !== 'scrap' && isRecord(piece.record));
  if (!pieces.length)
    throw new Refusal(
      head.some(Boolean)
        ? 'not a Claude Code session: it holds no session record'
        : 'the file holds only NUL bytes, as a crash can leave; nothing in it can be recovered',
    );
  if (!others.length && !pieces.some((piece) => piece.kind === 'whole'))
    throw new Refusal('the file is cut off inside its first record, so there is nothing to repair');
}
