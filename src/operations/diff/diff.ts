import type { Difference, FieldChange } from '../../api.ts';
import type { Revision } from '../../engine/revise.ts';
import { groupBy } from '../../session/groups.ts';
import { Flaw, type Line } from '../../session/record/line.ts';
import { contentOf } from '../../session/record/record.ts';
import { copiedFrom } from '../../session/record/trim-mark.ts';
import type { Session } from '../../session/resume/session.ts';
import { preview } from '../../session/text/words.ts';
import { folded, mediaLabel } from '../../session/transcript/folded.ts';
import { type Part, partsOf } from '../../session/transcript/parts.ts';
import { fieldChanges } from './fields.ts';

const TEXT_LENGTH = 200;

function gistOf(part: Part): string {
  if (part.kind === 'media') return `[${mediaLabel(part)}]`;
  if (part.kind === 'text') return part.text;
  if (part.kind === 'thinking') return `[thinking] ${part.text}`;
  const { name, gist } = folded(part);
  return `[${name}] ${part.kind === 'result' ? part.text : gist}`;
}

function wordsOf(line: Line): string {
  if (!line.type) return preview(line.text, TEXT_LENGTH);
  const parts = partsOf(line.peek());
  const said = parts.filter(({ kind }) => kind !== 'thinking');
  return preview(line.title ?? (said.length ? said : parts).map(gistOf).join(' '), TEXT_LENGTH);
}

const roleOf = ({ type, subtype, hasResult, isSummary, flaws }: Line) =>
  flaws & Flaw.broken ? 'broken' : isSummary ? 'summary' : hasResult ? 'tool' : (subtype ?? (type || 'blank'));

/** The same for a message and for the copies that trims make of it. */
const identityOf = (line: Line) => copiedFrom(line.peek()) ?? line.uuid;

/** For each arriving message that stands for a leaving one, that one. */
function copiesAmong(leaving: readonly Line[], arriving: readonly Line[]): Map<Line, Line> {
  const originals = groupBy(arriving.length ? leaving : [], identityOf);
  return new Map(
    (leaving.length ? arriving : []).flatMap((line): [Line, Line][] => {
      const original = originals.get(identityOf(line))?.pop();
      return original ? [[line, original]] : [];
    }),
  );
}

/** An id means little to a person, so each is given the line that it names. */
function withLines(field: FieldChange, before: Session, after: Session): FieldChange {
  const named = (id: string, session: Session) => {
    const line = session.byUuid.get(id)?.line;
    return line ? `${id} (line ${session.numberOf(line)})` : id;
  };
  if (field.path === 'uuid') return field;
  return {
    ...field,
    ...(field.before && { before: named(field.before, before) }),
    ...(field.after && { after: named(field.after, after) }),
  };
}

/** What a revision changes: which messages a resume gains and loses, and then which fields of which lines. */
export function diffOf(before: Session, { session: after, repaired }: Revision): Difference[] {
  const reasons = new Map<Line, string>();
  for (const [reason, lines] of repaired.flatMap(({ stopped = [] }) => [...stopped]))
    for (const line of lines) reasons.set(line.original, reason);
  const describe = (kind: Difference['kind'], line: Line): Difference => ({
    kind,
    line: after.numberOf(line),
    role: roleOf(line),
    text: wordsOf(line),
    reason: kind === 'gone' || kind === 'removed' ? reasons.get(line) : undefined,
  });

  const [newest, oldest] = before.resumes.map(({ lines }) => new Set(lines.filter((line) => line.isCounted)));
  const sent = after.resumed.filter((line) => line.isCounted);
  const stillSent = new Set(sent.map(({ original }) => original));
  const [known, kept] = [new Set(before.lines), new Set(after.lines.map(({ original }) => original))];
  const leaving = [...new Set([...(newest ?? []), ...(oldest ?? [])])].filter((line) => !stillSent.has(line));
  const arriving = sent.filter(({ original }) => !newest?.has(original) || !oldest?.has(original));
  const copies = copiesAmong(leaving, arriving);
  const copied = new Set(copies.values());

  const isRecovered = ({ original }: Line) => known.has(original) || original.isRestored;
  const moves = [
    ...arriving.flatMap((line) => (copies.has(line) ? [] : describe(isRecovered(line) ? 'back' : 'added', line))),
    ...leaving.flatMap((line) => (copied.has(line) ? [] : describe('gone', line))),
  ];
  const told = new Set([...arriving, ...leaving.filter((line) => !copied.has(line))]);
  const edits = after.lines.flatMap((line) => {
    const from = copies.get(line) ?? line.original;
    if (!known.has(from) || !from.type)
      return told.has(line) || !line.type || known.has(line) ? [] : describe('added', line);
    if (from === line || !line.type) return [];
    const fields = copies.has(line)
      ? [...fieldChanges(contentOf(from.peek()), contentOf(line.peek()), 'message.content')]
      : [...fieldChanges(from.peek(), line.peek())];
    return fields.length
      ? { ...describe('changed', from), fields: fields.map((field) => withLines(field, before, after)) }
      : [];
  });
  const removals = before.lines.flatMap((line) => (kept.has(line) || told.has(line) ? [] : describe('removed', line)));
  return [...moves, ...removals, ...edits];
}
