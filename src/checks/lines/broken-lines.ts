import type { Draft } from '../../engine/draft.ts';
import { type Salvaged, salvage } from '../../session/file/salvage.ts';
import { asString, type JsonObject } from '../../session/json.ts';
import { INPUT, MIB } from '../../session/limits.ts';
import { isUuid } from '../../session/record/ids.ts';
import { Flaw, Line, sumBytes } from '../../session/record/line.ts';
import { envelopeOf } from '../../session/record/record.ts';
import { Refusal } from '../../session/refusal.ts';
import { count } from '../../session/text/words.ts';
import type { Check } from '../check.ts';
import { remainsOf } from './torn-record.ts';

/** Clients link straight through a progress line, and neither show nor send it. */
const STAND_IN = { type: 'progress', data: { type: 'torn_record' } };

/** Neighbouring lines that are not records, and the links of the chain on either side. */
interface Run {
  lines: [Line, ...Line[]];
  before: Line | undefined;
  after?: Line;
}

function runsOf(lines: readonly Line[]): Run[] {
  const runs: Run[] = [];
  let open: Run | undefined;
  let before: Line | undefined;
  for (const line of lines) {
    if (line.type) {
      open = undefined;
      if (!line.isLink) continue;
      for (let at = runs.length - 1, run = runs[at]; run && !run.after; run = runs[--at]) run.after = line;
      before = line;
    } else if (open) open.lines.push(line);
    else if (line.flaws & Flaw.broken) {
      open = { lines: [line], before };
      runs.push(open);
    }
  }
  return runs;
}

function describe(text: string, pieces: Salvaged[], lineCount: number): string {
  const wholes = pieces.filter((piece) => piece.isWhole).length;
  const skipped = wholes ? `, so the client skips ${count(wholes, 'whole record')}` : '';
  if (text.includes('\0')) return `a run of NUL bytes${skipped}`;
  if (wholes < pieces.length) return `a record is cut off${skipped}`;
  if (!wholes) return 'text that is not a record';
  if (lineCount === 1 && pieces.length === 1 && pieces[0]?.offset === 0 && text.endsWith('}'))
    return `a record is not valid JSON${skipped}`;
  return `${lineCount > wholes ? `JSON is spread over ${count(lineCount, 'line')}` : 'records share a line with other text'}${skipped}`;
}

function rebuild(draft: Draft, run: Run, pieces: Salvaged[], known: ReadonlySet<unknown>): Line[] {
  const { number } = run.lines[0];
  const wholes = pieces.map(({ isWhole, text, record }) => (isWhole ? Line.from(text, number, record) : undefined));
  return pieces.flatMap(({ record, text }, at) => {
    const whole = wholes[at];
    if (whole) return whole;
    const next = wholes[at + 1]?.isLink ? wholes[at + 1] : run.after;
    // The client wrote it again, whole.
    if (next?.text.startsWith(text.replace(/["\]}]+$/, ''))) return [];
    const lostUuid = next?.parent && !known.has(next.parent) ? next.parent : undefined;
    // Even with nothing to read, its start says where it hung, which is better than any guess.
    const { parentUuid } = record;
    const isLink = lostUuid && asString(parentUuid) && known.has(parentUuid);
    const remains = remainsOf(record) ?? (isLink ? { parentUuid, ...STAND_IN } : undefined);
    if (!remains) return [];
    const uuid = isUuid(String(record.uuid)) ? record.uuid : (lostUuid ?? draft.newUuid('torn', text));
    const envelope: JsonObject = envelopeOf((wholes[at - 1] ?? run.before ?? next)?.peek() ?? {});
    return Line.of({ ...remains, uuid, ...envelope, isSidechain: record.isSidechain === true }, number);
  });
}

export const brokenLines: Check = {
  id: 'broken-lines',
  phase: 'lines',
  summary: 'Each line is one whole JSON record.',
  cause:
    'A crash, a full disk or two writers left a record torn, glued to the next, split over lines, or next to a run of NUL bytes; or a tool pretty-printed the file. The client skips such a line, and the chain breaks there.',
  repair:
    'Puts every whole record on a line of its own, and keeps the readable start of a torn message. Other bytes are left to the backup.',
  clients: 'Both tested clients skip the line. 2.1.114 stops reading at a line that is just `null`.',
  errors: /JSON Parse error|Unexpected (token|end of JSON)|Unterminated string|Failed to resume session [<\w]/i,
  mayCause: /Failed to resume/i,
  *find(session) {
    const runs = runsOf(session.lines).map((run) => {
      if (sumBytes(run.lines) > INPUT.lineBytes) {
        throw new Refusal(
          `more than ${INPUT.lineBytes / MIB} MiB in a row is not JSON lines, which is past cdce's limit`,
        );
      }
      const text = run.lines.map((line) => line.text).join('\n');
      return { run, text, pieces: salvage(text) };
    });
    if (!runs.length) return;
    const salvagedIds = runs.flatMap(({ pieces }) => pieces.map((piece) => piece.record.uuid));
    const known = new Set([null, undefined, ...session.byUuid.keys(), ...salvagedIds]);
    for (const { run, text, pieces } of runs) {
      const wholes = pieces.filter((piece) => piece.isWhole).length;
      const isHarmful = /"(parentUuid|uuid|message)"|^null$/m.test(text);
      yield {
        severity: isHarmful ? 'error' : 'warning',
        line: run.lines[0],
        message: describe(text, pieces, run.lines.length),
        repair: {
          action: wholes
            ? `salvage ${count(wholes, 'record')}`
            : pieces.some(({ record }) => remainsOf(record))
              ? 'keep what can be read of it'
              : 'remove it',
          apply(draft) {
            const lines = rebuild(draft, run, pieces, known);
            for (const line of run.lines) draft.replace(line, line === run.lines[0] ? lines : []);
            draft.mayChangeBranch = true;
          },
        },
      };
    }
  },
};
