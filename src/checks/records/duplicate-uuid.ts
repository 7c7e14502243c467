import stringify from 'fast-json-stable-stringify';
import type { Draft } from '../../engine/draft.ts';
import type { Problem, Repair } from '../../engine/step.ts';
import type { Line } from '../../session/record/line.ts';
import { messageOf } from '../../session/record/record.ts';
import type { Session } from '../../session/resume/session.ts';
import { BOTH_CLIENTS, type Check, error, note, warning } from '../check.ts';

function substance(line: Line): string {
  const record = line.peek();
  return stringify([
    line.type,
    line.subtype,
    messageOf(record).content ?? record.attachment ?? record.data ?? record.content,
  ]);
}

const steering = (action: string, edit: (draft: Draft) => void): Repair => ({
  action,
  apply(draft) {
    edit(draft);
    draft.mayChangeBranch = true;
  },
});

function copyProblem(session: Session, first: Line, copy: Line, isAcrossCompaction: boolean): Problem {
  const dropCopy = steering('remove the copy', (draft) => draft.replace(copy, []));
  const message = `a copy of line ${session.numberOf(first)}`;
  if (first.parent === copy.parent)
    return isAcrossCompaction
      ? note(copy, `${message}, written again by a compaction`)
      : warning(copy, message, dropCopy);
  const holds = ({ parent, uuid }: Line) => parent !== uuid && session.byUuid.has(parent ?? '');
  // Carried over a compaction under a new parent, the copy is the one that is meant to be sent.
  if (isAcrossCompaction && holds(copy)) return note(copy, `${message}, carried over a compaction`);
  if (holds(first) || first.parent === null || !holds(copy))
    return error(copy, `${message} with another parent, which takes the first one's place`, dropCopy);
  return warning(
    first,
    'an earlier copy of a line, with a lost parent',
    steering('remove this copy', (draft) => draft.replace(first, [])),
  );
}

export const duplicateUuid: Check = {
  id: 'duplicate-uuid',
  phase: 'records',
  summary: 'No two lines share a uuid.',
  cause:
    'Lines were written again after a dropped connection or a second compaction, or a hook reused a uuid. The later line takes the place of the earlier, which can cut the chain or close a loop.',
  repair:
    'Of two copies, keeps the one whose parent holds. Where the contents differ, gives the later line a new uuid.',
  clients: BOTH_CLIENTS,
  *find(session) {
    const links = session.lines.filter((line) => line.isLink && line.uuid);
    if (links.length === session.nodes.length) return;
    const lastChild = new Map(links.map((line, at) => [line.parent, at]));
    const holders = new Map<string | undefined, { line: Line; compactions: number; contents?: Map<string, Line> }>();
    let compactions = 0;
    let hasNoted = false;
    for (const [at, line] of links.entries()) {
      const holder = holders.get(line.uuid);
      if (!holder) {
        if (line.isBoundary) compactions++;
        holders.set(line.uuid, { line, compactions });
        continue;
      }
      holder.contents ??= new Map([[substance(holder.line), holder.line]]);
      const content = substance(line);
      const twin = holder.contents.get(content);
      // The same words further down the chain are a new message: people do say "continue" twice.
      const isSaidAgain =
        twin && line.parent !== twin.parent && line.time !== twin.time && (lastChild.get(line.uuid) ?? -1) > at;
      if (twin && !isSaidAgain) {
        const problem = copyProblem(session, twin, line, holder.compactions < compactions);
        if (problem.severity !== 'note' || !hasNoted) yield problem;
        hasNoted ||= problem.severity === 'note';
        continue;
      }
      holder.contents.set(content, line);
      const where = `line ${session.numberOf(holder.line)}`;
      const isRevision =
        line.parent === holder.line.parent && line.type === holder.line.type && (lastChild.get(line.uuid) ?? at) < at;
      if (isRevision) yield note(line, `a later version of ${where}, which is sent in its place`);
      else
        yield error(
          line,
          `has the uuid of ${where} and takes its place`,
          steering('give it a new uuid', (draft) => draft.rename(line)),
        );
    }
  },
};
