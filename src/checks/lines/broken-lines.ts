import { sentBesides } from '../../engine/branches.ts';
import type { Draft } from '../../engine/draft.ts';
import type { Piece } from '../../session/file/salvage/piece.ts';
import { salvage } from '../../session/file/salvage/salvage.ts';
import { readRange } from '../../session/file/source.ts';
import { asString } from '../../session/json.ts';
import { INPUT, MIB } from '../../session/limits.ts';
import { Flaw, Line, sumBytes } from '../../session/record/line.ts';
import { Refusal } from '../../session/refusal.ts';
import type { Session } from '../../session/resume/session.ts';
import { pathTo } from '../../session/resume/tree.ts';
import { count } from '../../session/text/words.ts';
import type { Check } from '../check.ts';
import { groupsOf, lineOf, Rebuilder, SCRAP_TYPE } from './rebuild.ts';

/** Neighbouring lines that are not records, and the links of the chain on either side. */
interface Run {
  lines: [Line, ...Line[]];
  /** Its place among the lines. Blank lines in a row are one entry, so a line's number does not tell. */
  index: number;
  before: Line | undefined;
  after?: Line;
}

export function runsOf(lines: readonly Line[]): Run[] {
  const runs: Run[] = [];
  let open: Run | undefined;
  let before: Line | undefined;
  for (let index = 0, line = lines[0]; line; line = lines[++index]) {
    if (line.type) {
      open = undefined;
      if (!line.isLink) continue;
      for (let at = runs.length - 1, run = runs[at]; run && !run.after; run = runs[--at]) run.after = line;
      before = line;
    } else if (open) open.lines.push(line);
    else if (line.flaws & Flaw.broken) {
      open = { lines: [line], index, before };
      runs.push(open);
    }
  }
  return runs;
}

/** The run's bytes as they stand in the file, line ends and all. */
function bytesOf({ lines }: Run): Buffer {
  if (sumBytes(lines) > INPUT.lineBytes)
    throw new Refusal(`more than ${INPUT.lineBytes / MIB} MiB in a row is not JSON lines, which is past cdce's limit`);
  const [first, last] = [lines[0].body, lines.at(-1)?.body];
  if (
    last &&
    'source' in first &&
    'source' in last &&
    first.source === last.source &&
    sumBytes(lines) * 2 > last.end - first.start
  )
    return readRange({ ...first, end: last.end });
  return Buffer.from(lines.map((line) => line.text).join('\n'));
}

function describe(bytes: Buffer, pieces: readonly Piece[], lineCount: number): string {
  const wholes = pieces.filter(({ kind }) => kind === 'whole').length;
  const skipped = wholes ? `, so the client skips ${count(wholes, 'whole record')}` : '';
  if (bytes.includes('{\0"\0')) return `text in UTF-16${skipped}`;
  if (bytes.includes(0)) return `a run of NUL bytes${skipped}`;
  if (pieces.some(({ kind }) => kind === 'torn')) return `a record is torn${skipped}`;
  if (!wholes) return pieces.length ? 'text that is not a record' : 'the rest of an earlier record';
  if (lineCount === 1 && pieces.length === 1) return `a record is not valid JSON${skipped}`;
  return `${lineCount > wholes ? `JSON is spread over ${count(lineCount, 'line')}` : 'records share a line with other text'}${skipped}`;
}

interface Rebuilt {
  wholes: Line[];
  /** All that takes the run's place. */
  lines: Line[];
}

function rebuild(
  run: Run,
  pieces: readonly Piece[],
  wholes: ReadonlyMap<Piece, Line | undefined>,
  rebuilder: Rebuilder,
): Rebuilt {
  const groups = groupsOf(pieces);
  const nextLinks: (Line | undefined)[] = [run.after];
  for (const [piece] of groups.toReversed())
    nextLinks.push(wholes.get(piece)?.isLink ? wholes.get(piece) : nextLinks.at(-1));
  let { before } = run;
  const lines = groups.flatMap((group, at) => {
    const whole = wholes.get(group[0]);
    const [next] = groups[at + 1] ?? [];
    const follows = next?.kind === 'torn' ? asString(next.record.parentUuid) : undefined;
    const around = { before, after: nextLinks[groups.length - at - 1], follows };
    const made = whole
      ? [whole]
      : group.every((piece) => rebuilder.isWrittenAgain(piece, around))
        ? []
        : rebuilder
            .recordsOf(group, around)
            .map((record) => Line.from(JSON.stringify(record), run.lines[0].number, record));
    before = made.findLast((line) => line.isLink) ?? before;
    return made;
  });
  return { lines, wholes: pieces.flatMap((piece) => wholes.get(piece) ?? []) };
}

function actionOf({ lines, wholes }: Rebuilt): string {
  const salvaged = new Set(wholes);
  const made = lines.filter((line) => !salvaged.has(line));
  const actions = [
    wholes.length && `salvage ${count(wholes.length, 'record')}`,
    made.some((line) => line.isMessage) && 'keep what can be read of the message',
    made.some((line) => line.isLink && !line.isMessage && line.type !== 'progress') &&
      'rebuild the record from what is left',
    made.some((line) => line.type === 'progress') && 'put a placeholder in its place in the chain',
    made.some((line) => line.type === SCRAP_TYPE) && 'keep its text in a record that is not sent',
  ];
  return actions.filter(Boolean).join(', and ') || 'remove it';
}

/** Whole records at the end of the file are where the conversation went. A torn one is no reason to leave the live branch. */
function settleBranch(draft: Draft, session: Session, run: Run, { lines, wholes }: Rebuilt) {
  const links = lines.filter((line) => line.isLink && line.type !== 'progress' && session.isMain(line));
  const [first, last] = [links[0], links.at(-1)];
  if (!first || !last) return;
  const own = new Set(links.map(({ uuid }) => uuid));
  const hung = links.findLast((line) => !own.has(line.parent ?? '')) ?? first;
  const parent = session.byUuid.get(hung.parent ?? '');
  const isEarlier = ({ number, time }: Line) => number < first.number || time < first.time;
  if (links.some((line) => line.isBoundary || line.isSummary))
    draft.release(sentBesides(session, []).filter(isEarlier), 'a compaction stands for them');
  else if (hung.parent === run.before?.uuid || hung.hasResult || (hung.parent && !parent)) return;
  else if (run.after || wholes.includes(last))
    draft.release(sentBesides(session, pathTo(parent)).filter(isEarlier), 'you had rewound past them');
  else if (session.leaf && parent !== session.leaf && !(last.isReply && parent?.line.messageId === last.messageId))
    draft.resumeAt(session.leaf.line);
}

export const brokenLines: Check = {
  id: 'broken-lines',
  phase: 'lines',
  summary: 'Each line is one whole JSON record.',
  cause:
    'A crash, a full disk or two writers left a record torn, glued to the next, written into another, split over lines, or next to a run of NUL bytes; or a tool or a hand edit spoiled its JSON. The client skips such a line, and the chain breaks there.',
  repair:
    'Rebuilds each record from its pieces, on a line of its own. What is left of a torn message stays a message, with a mark where part is lost. Any other text with words in it stays in a `cdce-scrap` record, which is not sent.',
  clients:
    'Both tested clients skip the line. 2.1.114 stops reading at a line that is just `null`, and in a file over 5 MiB at any broken line, even in compacted history.',
  errors: /JSON Parse error|Unexpected (token|end of JSON)|Unterminated string|Failed to resume session [<\w]/i,
  mayCause: /Failed to resume/i,
  *find(session) {
    const runs = runsOf(session.lines);
    if (!runs.length) return;
    const stretches = runs.map(bytesOf);
    const found = salvage(stretches);
    const wholes = new Map(
      runs.flatMap((run, at) => (found[at] ?? []).map((piece) => [piece, lineOf(piece, run.lines[0].number)] as const)),
    );
    const rebuilder = new Rebuilder(
      session,
      [...wholes.values()].flatMap((line) => line ?? []),
      found.flat(),
    );
    for (const [at, run] of runs.entries()) {
      const [bytes = Buffer.alloc(0), pieces = []] = [stretches[at], found[at]];
      const rebuilt = rebuild(run, pieces, wholes, rebuilder);
      const isHarmful =
        session.isLarge ||
        rebuilt.lines.some((line) => line.isLink) ||
        /"(parentUuid|uuid|message)"|^null$/m.test(bytes.toString('latin1'));
      yield {
        severity: isHarmful ? 'error' : 'warning',
        line: run.lines[0],
        message: describe(bytes, pieces, run.lines.length),
        repair: {
          action: actionOf(rebuilt),
          apply(draft) {
            for (const line of run.lines) draft.replace(line, line === run.lines[0] ? rebuilt.lines : []);
            settleBranch(draft, session, run, rebuilt);
          },
        },
      };
    }
  },
};
