import type { Branch } from '../../api.ts';
import { sentBesides } from '../../engine/branches.ts';
import type { Problem } from '../../engine/step.ts';
import { CLIENT } from '../../session/limits.ts';
import type { Line } from '../../session/record/line.ts';
import { nodeById } from '../../session/resume/named.ts';
import { timeBridge } from '../../session/resume/sent.ts';
import type { Session } from '../../session/resume/session.ts';
import { isProgress, type Node, pathTo } from '../../session/resume/tree.ts';
import { preview, shortId } from '../../session/text/words.ts';
import { type Check, note } from '../check.ts';
import { type Break, breaksOf } from './breaks.ts';
import { describeBranch } from './describe-branch.ts';
import { linkAction } from './evidence/weigh.ts';

const isFromNewerClient = (line: Line | undefined) =>
  String(line?.peek().version ?? '').localeCompare(CLIENT.newestTested, 'en', { numeric: true }) > 0;

function describe({ node: { line }, kind, stranger }: Break): string {
  if (kind === 'lost') return `parent ${shortId(line.parent ?? '')}… is not in the file`;
  if (kind === 'loop') return line.parent === line.uuid ? 'the line is its own parent' : 'the parent links form a loop';
  if (kind === 'unlinked') return 'the line has no parent, though the conversation goes on through it';
  return `the parent is a "${preview(stranger?.type ?? '', 30)}" record, which the tested clients do not follow`;
}

const MOST_CHOICES = 4;

/** Where a prompt could hang: the line before it, and those that the last few prompts hang from. */
function choicesFor(session: Session, parent: Node): Branch[] {
  const path = pathTo(parent);
  const prompts = path
    .filter(({ line }) => line.prompt)
    .slice(-MOST_CHOICES)
    .reverse();
  const ends = [parent, ...prompts.map((prompt) => prompt.parent)].slice(0, MOST_CHOICES);
  return ends.flatMap((end, at) => (end ? describeBranch(session, end, prompts[at]) : []));
}

export const parentChain: Check = {
  id: 'parent-chain',
  phase: 'chain',
  summary: 'The chain of parents is unbroken from the leaf to a root.',
  cause:
    'A resume sends the lines from the last one back through `parentUuid`. Where a parent was never written, or the links form a loop, everything before it is silently left out. Within five seconds the client guesses a parent by time, and can land on an abandoned branch.',
  repair:
    "Links the line to the parent that the evidence points to, and names that evidence: tool ids, `message.id`, `promptId`, the fields and pointers that name lines, times, and the next reply's `usage`, which shows whether a rewind came before. Where nothing shows that, it takes the line before, and `fix --parent ID` can name another. A second root that may be a rewind to the first prompt is left to `branches`. With `--strict`, compacted lines are checked too.",
  clients: 'Both tested clients forget the earlier part; only 2.1.358 says so. Clients before 2.1.30 hang on a loop.',
  errors: /Earlier messages in this session (were not|weren.t) loaded|parentUuid/i,
  mayCause: /No conversation found|messages\.0\b.*unexpected tool_use_id/i,
  *find(session, { strict, parent: chosen }) {
    const { breaks, parentOf } = breaksOf(session, strict, chosen ? nodeById(session, chosen) : undefined);
    if (!breaks.length) return;

    // A loop has no end, and lines that have lost their link are no leaf until they have it back.
    const last = session.nodes.findLast((node) => session.isMain(node.line) && !isProgress(node));
    const toLast = pathTo(last, parentOf);
    const endsOnLast = !session.leaf || toLast.includes(session.leaf) || breaks.some(({ kind }) => kind === 'loop');
    const path = endsOnLast ? toLast : pathTo(session.leaf, parentOf);
    const messagesBefore = new Map<unknown, number>();
    let total = 0;
    for (const node of path) {
      messagesBefore.set(node, total);
      if (node.line.isCounted) total++;
    }
    const bridge = timeBridge(session.nodes);
    const undecided = breaks.findLast(({ node, isOpen }) => isOpen && messagesBefore.has(node));
    const problems = breaks.map((found): Problem => {
      const { node, kind, parent } = found;
      const cause = describe(found);
      if (kind === 'unknown-type' && isFromNewerClient(found.stranger))
        return note(node.line, `${cause}; resume with the client that wrote it`);
      const isLive = messagesBefore.has(node);
      const guess =
        kind === 'lost' && isLive
          ? bridge(node, (other) => other.index > node.index && messagesBefore.has(other))
          : undefined;
      const isSideResult = !isLive && node.line.hasResult && messagesBefore.has(parent);
      const forgets = isSideResult ? 1 : guess === parent ? 0 : (messagesBefore.get(node) ?? 0);
      const outcome =
        guess && `the client bridges the gap by time, ${guess === parent ? 'and guesses right' : 'to the wrong line'}`;
      const choices = found === undecided && parent ? choicesFor(session, parent) : [];
      return {
        severity: forgets || (guess && guess !== parent) ? 'error' : 'warning',
        line: node.line,
        message: [cause, outcome, choices.length > 1 && 'nothing shows whether you had rewound before this prompt']
          .filter(Boolean)
          .join('; '),
        ...(choices.length > 1 && { branches: choices, next: 'fix TARGET --parent ID' }),
        ...(guess ? {} : { forgets }),
        repair: {
          action: linkAction(session, found),
          apply(draft) {
            draft.set(node.line, { parentUuid: parent?.line.uuid ?? null });
            // A loop has no end, so 2.1.114 takes that of another branch.
            if (kind === 'loop' && isLive)
              draft.release(sentBesides(session, path), 'a rewound branch, resumed only because of the loop');
          },
        },
      };
    });
    // The engine measures the break nearest the leaf exactly.
    delete problems.findLast((problem) => problem.severity === 'error')?.forgets;
    yield* problems;
  },
};
