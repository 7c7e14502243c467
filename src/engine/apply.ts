import { assertShallow } from '../session/file/nesting.ts';
import { asObject, isObject, type JsonObject } from '../session/json.ts';
import { Line } from '../session/record/line.ts';
import { contentOf, setContent } from '../session/record/record.ts';
import { Session } from '../session/resume/session.ts';
import { blockIn, type Draft, type LineEdit } from './draft.ts';
import { Relinker } from './relink.ts';

export interface Applied {
  session: Session;
  /** The first forms of the lines that a repair took out on purpose. */
  removed: Set<Line>;
}

function rewritten(line: Line, record: JsonObject): Line {
  try {
    return line.rewrite(JSON.stringify(record), record);
  } catch (error) {
    assertShallow(Buffer.from(line.text));
    throw error;
  }
}

/** Returns false where no content is left. */
function editBlocks(record: JsonObject, { blocks }: LineEdit): boolean {
  if (!blocks.length) return true;
  const content = contentOf(record);
  const outer = content.map((value) => [value]);
  const inner = new Map<number, unknown[][]>();
  for (const [block, change] of blocks) {
    const replacement = change(asObject(blockIn(content, block)) ?? {});
    if (!replacement) continue;
    if (!block.owner) outer[block.index] = replacement;
    else {
      const { index, items } = block.owner;
      const slots = inner.get(index) ?? items.map((item) => [blockIn(content, item)]);
      slots[block.index] = replacement;
      inner.set(index, slots);
    }
  }
  for (const [index, slots] of inner) if (isObject(content[index])) content[index].content = slots.flat();
  setContent(record, outer.flat());
  return outer.some((slot) => slot.length);
}

/** Carries out a draft. Lines that it does not concern are the same objects afterwards, and so the same bytes. */
export function applyDraft({ session, edits, appended, order, history }: Draft): Applied {
  const relinker = new Relinker(session, history?.removed);
  const removed = new Set<Line>();
  const edited = new Map<Line, Line>();

  for (const [line, edit] of edits) {
    if (edit.inserted && line.uuid)
      relinker.inserted.set(
        line.uuid,
        edit.inserted.map((record) => String(record.uuid)),
      );
    let { isRemoved } = edit;
    if (!isRemoved && (edit.changes.length || edit.blocks.length)) {
      const record = line.read();
      isRemoved = !editBlocks(record, edit);
      for (const change of edit.changes) change(record);
      const kept = edit.mayReword || edit.blocks.length ? {} : { wording: line.wording };
      if (!isRemoved) edited.set(line, Object.assign(rewritten(line, record), kept));
    }
    const isCarriedOn = edit.replacement?.some((piece) => piece.original === line.original);
    if (isRemoved || (edit.replacement && !isCarriedOn)) removed.add(line.original);
    if (isRemoved && session.nodeOf(line)?.line === line) relinker.removed.set(line.uuid ?? '', line.parent ?? null);
  }

  const lines: Line[] = [];
  for (const line of order ?? session.lines) {
    const edit = edits.get(line);
    if (edit?.replacement) for (const piece of edit.replacement) lines.push(piece);
    else if (!edit || !removed.has(line.original)) {
      const current = edited.get(line) ?? line;
      if (edit?.newUuid || relinker.affects(current)) {
        const record = current.read();
        relinker.relink(line, record);
        if (edit?.newUuid) record.uuid = edit.newUuid;
        lines.push(Object.assign(rewritten(line, record), { wording: current.wording }));
      } else lines.push(current);
    }
    if (!edit || !line.uuid) continue;
    if (edit.newUuid) relinker.renamed.set(line.uuid, edit.newUuid);
    if (edit.inserted?.[0]) edit.inserted[0].parentUuid = relinker.parentForInserted(line.uuid);
    for (const record of edit.inserted ?? []) lines.push(Line.of(record, line.number));
  }
  const lastNumber = session.lines.at(-1)?.number ?? 1;
  for (const record of appended) lines.push(Line.of(record, lastNumber));
  return { session: new Session(lines, history?.skipped ?? session.skipped), removed };
}
