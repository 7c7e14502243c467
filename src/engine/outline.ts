import { addTo } from '../session/groups.ts';
import { asObject, asString } from '../session/json.ts';
import type { Line } from '../session/record/line.ts';
import { trimMarkOf } from '../session/record/trim-mark.ts';
import { countMessages, sentAlong } from '../session/resume/sent.ts';
import type { Session } from '../session/resume/session.ts';
import { type Node, pathTo } from '../session/resume/tree.ts';
import { count, preview } from '../session/text/words.ts';
import type { Aside, Mark, Outline } from '../session/transcript/transcript.ts';
import { accountOf } from './account.ts';
import type { Examined } from './revise.ts';
import type { Found } from './step.ts';

/** The live path, after the paths that its compactions ended. */
function pathThroughHistory(session: Session): Node[] {
  const account = accountOf(session);
  const stretches = [session.path];
  const taken = new Set(session.path);
  const isHistory = (node: Node | undefined) =>
    node && !taken.has(node) && account.fateOf(node.line) === 'compacted' ? node : undefined;
  let before = session.nodes.length;
  for (let [root] = session.path; root; ) {
    before = Math.min(before, root.index);
    let end = isHistory(session.byUuid.get(asString(root.line.peek().logicalParentUuid) ?? ''));
    while (!end && before > 0)
      end = session.nodes[--before]?.line.isMessage ? isHistory(session.nodes[before]) : undefined;
    const stretch = pathTo(end, ({ parent }) => (parent && taken.has(parent) ? undefined : parent));
    for (const node of stretch) taken.add(node);
    stretches.push(stretch);
    [root] = stretch;
  }
  return stretches.reverse().flat();
}

function asideOf(kind: Aside<unknown>['kind'], content: Line[]): Aside<Line[]> {
  const opening = content.find(({ prompt }) => prompt)?.prompt;
  const what = kind === 'rewound' ? 'Rewound branch' : 'Branch that a resume leaves out';
  const text = `${what}, ${count(countMessages(content), 'message')}${opening ? `: ${preview(opening, 50)}` : ''}`;
  return { kind, line: content[0]?.number ?? 0, text, content };
}

/** The messages off the main thread, by the line of it that they follow. */
function asidesOf(session: Session, thread: ReadonlySet<Line>): Map<Line | undefined, Aside<Line[]>[]> {
  const account = accountOf(session);
  const branches = new Map<Line, { after: Line | undefined; lines: Line[] }>();
  let latest: Line | undefined;
  for (const line of session.lines) {
    if (thread.has(line)) latest = line;
    if (thread.has(line) || !line.isLink || !session.isMain(line)) continue;
    const parent = session.byUuid.get(line.parent ?? '')?.line;
    const branch = (parent && branches.get(parent)) ?? {
      after: parent && thread.has(parent) ? parent : latest,
      lines: [],
    };
    branches.set(line, branch);
    const fate = line.isMessage ? account.fateOf(line) : 'never sent';
    if (fate !== 'copy' && fate !== 'never sent' && session.nodeOf(line)?.line !== latest) branch.lines.push(line);
  }
  const asides = new Map<Line | undefined, Aside<Line[]>[]>();
  for (const { after, lines } of new Set(branches.values())) {
    if (!lines.some((line) => line.isCounted && !line.isMeta)) continue;
    const aside = asideOf(lines.every((line) => account.fateOf(line)) ? 'rewound' : 'hidden', lines);
    addTo(asides, after, aside);
  }
  return asides;
}

function compactionMark(line: Line): Mark {
  const record = line.peek();
  const isAuto = asObject(record.compactMetadata)?.trigger === 'auto';
  const text = trimMarkOf(record)
    ? 'Trimmed: a resume sends a shortened copy of what is above'
    : `Compacted${isAuto ? ' by the client' : ''}: a summary stands for what is above`;
  return { kind: 'compaction', line: line.number, text };
}

/** A trim repeats the conversation right after its boundary. The originals are shown, and so the copies are not. */
function withoutTrimCopies(thread: readonly Line[]): Line[] {
  let isInTrim = false;
  return thread.filter((line, at) => {
    isInTrim = (isInTrim || (line.isBoundary && at > 0)) && Boolean(trimMarkOf(line.peek()));
    return !isInTrim || line.isBoundary || line.isSummary;
  });
}

/** Each error, by the first line of the thread that stands at or after it in the file. */
function breaksOf(found: readonly Found[], thread: readonly Line[]): Map<Line | undefined, Mark[]> {
  const marks = new Map<Line | undefined, Mark[]>();
  const errors = found.flatMap(({ severity, line, message }) =>
    severity === 'error' && line
      ? { kind: 'break' as const, line: line.number, text: `Break at line ${line.number}: ${message}` }
      : [],
  );
  const inFileOrder = errors.length ? thread.toSorted((a, b) => a.number - b.number) : [];
  let at = 0;
  for (const mark of errors.sort((a, b) => a.line - b.line)) {
    while ((inFileOrder[at]?.number ?? mark.line) < mark.line) at++;
    addTo(marks, inFileOrder[at], mark);
  }
  return marks;
}

/** All of a session in the order of reading: its compacted history, then what is sent, with branches where they fork. */
export function outlineOf({ session, found }: Examined): Outline {
  const thread = sentAlong(pathThroughHistory(session), session.nodes).map(({ line }) => line);
  const asides = asidesOf(session, new Set(thread));
  const shown = new Set(withoutTrimCopies(thread));
  const breaks = breaksOf(found, thread);
  return [
    ...(asides.get(undefined) ?? []),
    ...thread.flatMap((line) => [
      ...(breaks.get(line) ?? []),
      ...(shown.has(line) ? [line.isBoundary ? compactionMark(line) : line] : []),
      ...(asides.get(line) ?? []),
    ]),
    ...(breaks.get(undefined) ?? []),
  ];
}
