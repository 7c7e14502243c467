import { CLIENT } from '../limits.ts';
import { namesTail, summaryOf } from '../resume/compaction.ts';
import { Session } from '../resume/session.ts';
import { refuseOtherContent, refuseOtherFormats } from './recognize.ts';
import { lineEnd, scanLines } from './scan.ts';
import { DAMAGE, type Passenger, skim } from './skim.ts';
import { readRange, type Source, searchBack } from './source.ts';

/** Past this many, reading everything is cheaper than a search for each. */
const MOST_SEARCHES = 4;

/** How much of a large session's compacted history is loaded: all or none. A passenger needs none. */
export type History = boolean | Passenger;

/** Reads a session. What is not loaded of its history is still skimmed for damage. */
export function loadSession(source: Source, history: History = false): Session {
  const head = readRange({ source, start: 0, end: CLIENT.pickerWindowBytes });
  refuseOtherFormats(head);
  refuseOtherContent(source, head);
  const isLazy = history !== true && source.size > CLIENT.fullReadBytes && head[0] === 0x7b;
  return (isLazy && loadLivePart(source, history || undefined)) || loadFrom(source, 0);
}

const loadFrom = (source: Source, start: number) =>
  new Session(scanLines({ source, start, end: source.size }), start ? { source, start: 0, end: start } : undefined);

/** The session from one compaction further back, with that one's kept tail. */
export function reachBack(session: Session): Session {
  if (!session.skipped) return session;
  const { source, end } = session.skipped;
  const start = lastBoundary(source, end);
  const wider = loadFrom(source, start);
  const [boundary] = wider.nodes;
  return start && boundary && namesTail(boundary) ? loadFrom(source, lastBoundary(source, start)) : wider;
}

/** Where the last boundary line before `end` starts, or 0. */
function lastBoundary(source: Source, end: number): number {
  for (let stop = end; ; ) {
    // Inside a string the closing quote would be escaped.
    const at = searchBack(source, 'compact_boundary"', stop);
    if (at < 0) return 0;
    const start = searchBack(source, '\n', at) + 1;
    const [line] = scanLines({ source, start, end: lineEnd({ source, start, end: source.size }) });
    if (line?.isBoundary && !line.isSidechain) return start;
    stop = start;
  }
}

/** The session from its last compaction on; undefined where anything earlier may matter. */
function loadLivePart(source: Source, passenger: Passenger | undefined): Session | undefined {
  const start = lastBoundary(source, source.size);
  let session = loadFrom(source, start);
  if (start && session.compaction?.namesTail) session = loadFrom(source, lastBoundary(source, start));
  const { skipped, compaction, lines } = session;
  if (!skipped) return session;

  if (!compaction || compaction.faults.includes('lost-line') || lines.some((line) => line.flaws & DAMAGE))
    return undefined;
  const { boundary } = compaction;
  const later = session.nodes.filter((node) => node.index > boundary.index && !node.line.isSidechain);
  // Without a summary the history is live, and a second root may be its first line, written again.
  if (!summaryOf([boundary, ...later]) || later.some(({ line }) => !line.parent)) return undefined;
  const wanted = [...later.map((node) => node.line.parent), session.pointer?.references[0]];
  const missing = new Set(wanted.filter((id) => id && !session.byUuid.has(id)));
  if (missing.size > MOST_SEARCHES) return undefined;
  // An earlier mention of the boundary shows that it is a copy, or out of its place.
  const skimmed = skim(
    skipped,
    [boundary.line.uuid, ...missing].flatMap((id) => id ?? []),
    lines,
    passenger,
  );
  return skimmed && new Session(lines, skimmed);
}
