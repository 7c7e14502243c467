import type { Draft } from '../../engine/draft.ts';
import { Flaw, type Line } from '../../session/record/line.ts';
import { count } from '../../session/text/words.ts';
import type { Check } from '../check.ts';

const FLAWS = [
  {
    flaw: Flaw.byteOrderMark,
    action: 'remove the mark',
    describe: () => 'starts with a byte-order mark, which the client never writes',
  },
  {
    flaw: Flaw.carriageReturn,
    action: 'end them in LF',
    describe: (lines: string) => `CRLF ends ${lines}; the client writes LF`,
  },
  {
    flaw: Flaw.invalidUtf8,
    action: 'put U+FFFD in their place, as the client reads them',
    describe: (lines: string) => `bytes that are not UTF-8 in ${lines}`,
  },
  {
    flaw: Flaw.unterminated,
    action: 'add the newline',
    describe: () => 'no final newline; client 2.1.114 would glue its next record onto this one and lose both',
  },
];

const rewrite = (draft: Draft, line: Line) =>
  draft.replace(line, [
    line.type ? line.rewrite(line.text, line.read()) : line.rewrite(line.text.replaceAll('\r', '')),
  ]);

export const encoding: Check = {
  id: 'encoding',
  phase: 'lines',
  summary: 'The file is UTF-8, with one LF after each record.',
  cause:
    'An editor, a Windows tool or a cut write left a byte-order mark, CRLF line ends, bytes that are not UTF-8, or no final newline.',
  repair: 'Rewrites those lines as plain UTF-8 that ends in LF. Their JSON is not reformatted.',
  clients:
    'With no final newline, 2.1.114 ruins the last record and the next one. Both tested clients read past the rest.',
  *find({ lines }) {
    // A broken line is salvaged from its bytes as they are.
    const flawed = lines.filter((line) => line.flaws && !(line.flaws & Flaw.broken));
    for (const { flaw, action, describe } of FLAWS) {
      const affected = flawed.filter((line) => line.flaws & flaw && (line.type || flaw !== Flaw.unterminated));
      if (!affected.length) continue;
      yield {
        severity: flaw === Flaw.unterminated ? 'error' : 'warning',
        line: affected[0],
        message: describe(
          count(
            affected.reduce((sum, { span }) => sum + span, 0),
            'line',
          ),
        ),
        repair: { action, apply: (draft) => affected.map((line) => rewrite(draft, line)) },
      };
    }
  },
};
