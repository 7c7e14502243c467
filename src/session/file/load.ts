import { CLIENT } from '../limits.ts';
import { Flaw } from '../record/line.ts';
import { Session } from '../resume/session.ts';
import { refuseOtherContent, refuseOtherFormats } from './recognize.ts';
import { lineEnd, scanLines } from './scan.ts';
import { readRange, type Source, searchBack } from './source.ts';

/** Past this many, reading everything is cheaper than a search for each. */
const MOST_SEARCHES = 4;

/** Reads a session. Unless `whole`, a large one is read from its last compaction on, as the client reads it. */
export function loadSession(source: Source, whole = false): Session {
  const head = readRange({ source, start: 0, end: CLIENT.pickerWindowBytes });
  refuseOtherFormats(head);
  const isLazy = !whole && source.size > CLIENT.fullReadBytes && head[0] === 0x7b;
  const session = (isLazy && loadLivePart(source)) || loadFrom(source, 0);
  if (!session.isEmpty) refuseOtherContent(session.lines, head);
  return session;
}

const loadFrom = (source: Source, start: number) =>
  new Session(scanLines({ source, start, end: source.size }), start ? { source, start: 0, end: start } : undefined);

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
function loadLivePart(source: Source): Session | undefined {
  const start = lastBoundary(source, source.size);
  let session = loadFrom(source, start);
  if (start && session.compaction?.namesTail) session = loadFrom(source, lastBoundary(source, start));
  const { skipped, compaction, lines } = session;
  if (!skipped) return session;

  const isFileWide = Flaw.byteOrderMark | Flaw.carriageReturn;
  if (!compaction || compaction.faults.includes('lost-line') || lines.some((line) => line.flaws & isFileWide))
    return undefined;
  const later = session.nodes.filter((node) => node.index > compaction.boundary.index && !node.line.isSidechain);
  if (!later.some((node) => node.line.isMessage)) return undefined;
  const wanted = [...later.map((node) => node.line.parent), session.pointer?.references[0]];
  const missing = new Set(wanted.filter((id) => id && !session.byUuid.has(id)));
  if (missing.size > MOST_SEARCHES) return undefined;
  return [...missing].some((id) => searchBack(source, `${id}"`, skipped.end) >= 0) ? undefined : session;
}
