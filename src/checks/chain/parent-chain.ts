import type { Problem } from '../../engine/step.ts';
import { CLIENT } from '../../session/limits.ts';
import type { Line } from '../../session/record/line.ts';
import { timeBridge } from '../../session/resume/sent.ts';
import { pathTo } from '../../session/resume/tree.ts';
import { preview, shortId } from '../../session/text/words.ts';
import { type Check, note } from '../check.ts';
import { type Break, ChainWalk } from './chain-breaks.ts';

const isFromNewerClient = (line: Line | undefined) =>
  String(line?.peek().version ?? '').localeCompare(CLIENT.newestTested, 'en', { numeric: true }) > 0;

function describe({ node: { line }, kind }: Break, stranger: Line | undefined): string {
  if (kind === 'lost') return `parent ${shortId(line.parent ?? '')}… is not in the file`;
  if (kind === 'loop') return line.parent === line.uuid ? 'the line is its own parent' : 'the parent links form a loop';
  if (kind === 'unlinked') return 'the line has no parent, though the conversation goes on through it';
  return `the parent is a "${preview(stranger?.type ?? '', 30)}" record, which the tested clients do not follow`;
}

export const parentChain: Check = {
  id: 'parent-chain',
  phase: 'chain',
  summary: 'The chain of parents is unbroken from the leaf to a root.',
  cause:
    'A resume sends the lines from the last one back through `parentUuid`. Where a parent was never written, or the links form a loop, everything before it is silently left out. Within five seconds the client guesses a parent by time, and can land on an abandoned branch.',
  repair:
    'Links the line to the nearest earlier line of the main conversation, by file order. It never crosses a compaction. With `--strict`, abandoned and compacted lines are checked too.',
  clients: 'Both tested clients forget the earlier part; only 2.1.358 says so. Clients before 2.1.30 hang on a loop.',
  errors: /Earlier messages in this session (were not|weren.t) loaded|parentUuid/i,
  mayCause: /No conversation found|messages\.0\b.*unexpected tool_use_id/i,
  *find(session, { strict }) {
    const { nodes, newest, leaf } = session;
    const walk = new ChainWalk(session, strict);
    const last = nodes.findLast(({ line }) => session.isMain(line) && line.type !== 'progress');
    for (const start of [newest, leaf, last]) if (start) walk.from(start);
    const sideResults = walk.adoptSideResults();
    if (strict) for (const node of nodes) if (!sideResults.has(node)) walk.from(node);
    if (!walk.breaks.size) return;

    const messagesBefore = new Map<unknown, number>();
    let total = 0;
    for (const node of pathTo(newest, walk.parentOf)) {
      messagesBefore.set(node, total);
      if (node.line.isCounted) total++;
    }
    const bridge = timeBridge(nodes);
    const problems = [...walk.breaks.values()]
      .sort((a, b) => a.node.index - b.node.index)
      .map((found): Problem => {
        const { node, kind, target } = found;
        const stranger = walk.stranger(node.line.parent);
        const cause = describe(found, stranger);
        if (kind === 'unknown-type' && isFromNewerClient(stranger))
          return note(node.line, `${cause}; resume with the client that wrote it`);
        const guess =
          kind === 'lost' && !sideResults.has(node)
            ? bridge(node, (other) => other.index > node.index && messagesBefore.has(other))
            : undefined;
        const forgets = sideResults.has(node) ? 1 : guess === target ? 0 : (messagesBefore.get(node) ?? 0);
        const outcome = !guess
          ? ''
          : guess === target
            ? '; the client bridges the gap by time, and guesses right'
            : '; the client bridges the gap by time, to the wrong line';
        return {
          severity: forgets || (guess && guess !== target) ? 'error' : 'warning',
          line: node.line,
          message: cause + outcome,
          ...(guess ? {} : { forgets }),
          repair: {
            action: target ? `link it to line ${session.numberOf(target.line)}` : 'make it a root',
            apply: (draft) => draft.set(node.line, { parentUuid: target?.line.uuid ?? null }),
          },
        };
      });
    // The engine measures the break nearest the leaf exactly.
    delete problems.findLast((problem) => problem.severity === 'error')?.forgets;
    yield* problems;
  },
};
