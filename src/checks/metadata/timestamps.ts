import type { Repair } from '../../engine/step.ts';
import { timeOf } from '../../session/record/dates.ts';
import type { Line } from '../../session/record/line.ts';
import type { Session } from '../../session/resume/session.ts';
import { type Node, subtree } from '../../session/resume/tree.ts';
import { count } from '../../session/text/words.ts';
import { type Check, note, warning } from '../check.ts';

/** Parents before children. A kept tail is older than the summary that it follows, so only written links count. */
function chainOrder({ nodes, path }: Session, strict: boolean): readonly Node[] {
  return strict ? nodes.filter((node) => !node.parent).flatMap((root) => subtree(root)) : path;
}

/** One line far ahead of its neighbours is the fault, and not every line after it. */
function isAhead(node: Node, time: number, floor: number): boolean {
  const onward = (from: Node | undefined) =>
    from?.children.find((child) => child.isOnPath && child.line.parent === from.line.uuid);
  const next = onward(node);
  const nextTime = next?.line.time ?? Number.NaN;
  return nextTime < time && floor <= nextTime && (onward(next)?.line.time ?? Number.NaN) < time;
}

const stamping = (lines: [Line, number][]): Repair => ({
  action: `set the time on ${count(lines.length, 'line')}`,
  apply: (draft) => lines.map(([line, time]) => draft.set(line, { timestamp: new Date(time).toISOString() })),
});

export const timestamps: Check = {
  id: 'timestamps',
  phase: 'metadata',
  summary: 'Timestamps are valid, and in imported history never decrease along the chain.',
  cause:
    'A converter or an edit left a time missing, unreadable or out of order. The client itself writes small steps back, so in native records those are a note, unless `--strict`.',
  repair: "Gives the line its parent's time.",
  clients:
    '2.1.114 answers "No conversation found" when the last message has no valid time. Order has no effect on either tested client.',
  mayCause: /No conversation found/i,
  *find(session, { strict }) {
    const order = chainOrder(session, strict);
    const times = new Float64Array(session.nodes.length).fill(Number.NEGATIVE_INFINITY);
    const invalid: [Line, number][] = [];
    const disordered: [Line, number][] = [];
    const jitter: Line[] = [];
    let fallback: number | undefined;
    for (const node of order) {
      const { line } = node;
      const parent = node.parent?.line.uuid === line.parent ? node.parent : session.byUuid.get(line.parent ?? '');
      const floor = (parent && times[parent.index]) ?? Number.NEGATIVE_INFINITY;
      let { time } = line;
      if (Number.isNaN(time)) {
        fallback ??= order.find((other) => other.line.time > 0)?.line.time ?? 0;
        time = Math.max(floor, timeOf(line.peek().timestamp) ?? (Number.isFinite(floor) ? floor : fallback));
        invalid.push([line, time]);
      } else if (!strict && !session.imported.has(line)) {
        if (time < floor) jitter.push(line);
      } else if (time < floor || isAhead(node, time, floor)) {
        time = Number.isFinite(floor) ? floor : (node.children.find((child) => child.isOnPath)?.line.time ?? time);
        disordered.push([line, time]);
      }
      times[node.index] = time;
    }

    if (invalid.length) {
      const lastMessage = session.path.findLast(({ line }) => line.isMessage)?.line;
      const isFatal = invalid.some(([line]) => line === lastMessage);
      const message = `no valid time on ${count(invalid.length, 'line')}${isFatal ? '; client 2.1.114 answers "No conversation found"' : ''}`;
      yield { severity: isFatal ? 'error' : 'warning', line: invalid[0]?.[0], message, repair: stamping(invalid) };
    }
    if (disordered.length)
      yield warning(
        disordered[0]?.[0],
        `time is out of order on ${count(disordered.length, 'line')}`,
        stamping(disordered),
      );
    if (jitter.length) yield note(jitter[0], `time steps back on ${count(jitter.length, 'line')}, which does no harm`);
  },
};
