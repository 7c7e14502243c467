import type { Problem } from '../../engine/step.ts';
import { asString } from '../../session/json.ts';
import { isUuid } from '../../session/record/ids.ts';
import type { Line } from '../../session/record/line.ts';
import type { Session } from '../../session/resume/session.ts';
import { labelOf, pickerView } from '../../session/resume/title.ts';
import { preview } from '../../session/text/words.ts';
import { type Check, note } from '../check.ts';

function* untitled({ lines }: Session, first: Line): Generator<Problem> {
  const [head, tail] = pickerView(lines);
  if (head.some((line) => line.isPrompt || line.title) || tail.some((line) => line.title)) return;
  const customTitle = preview(lines.find((line) => line.prompt)?.prompt ?? 'Untitled session');
  yield note(first, 'the picker lists the session with no title, since its first prompt is too long to read', {
    action: 'append a title',
    apply: (draft) => draft.append({ type: 'custom-title', customTitle, sessionId: first.peek().sessionId }),
  });
}

/** The best title that the file holds, where the picker does not read that far. */
function* outOfSight(session: Session): Generator<Problem> {
  const latest = (type: string) => session.lines.findLast((line) => line.title && line.type === type);
  const best = latest('custom-title') ?? (session.skipped ? undefined : latest('ai-title'));
  if (!best || labelOf(session).titles[0] === best.title) return;
  yield note(best, 'the picker does not show this title, since it lies over 64 KiB from both ends of the file', {
    action: 'append it again',
    apply: (draft) => draft.append(best.read()),
  });
}

function* ofTeam({ lines, leaf }: Session, first: Line): Generator<Problem> {
  const marked = [first, leaf?.line].find((line) => line?.peek().teamName);
  if (!marked) return;
  yield note(marked, 'the picker hides this session, because its lines name a team', {
    action: 'clear the mark',
    apply(draft) {
      for (const line of lines) if (line.type && line.peek().teamName) draft.set(line, { teamName: undefined });
    },
  });
}

export const picker: Check = {
  id: 'picker',
  phase: 'metadata',
  readsHistory: true,
  summary: "The client's picker lists the session, under a title.",
  cause:
    'The picker hides sessions that `claude -p` or the SDK started, files not named `<uuid>.jsonl`, and those whose first line is a sidechain or whose lines have a `teamName`. It reads 64 KiB from each end, so a long first prompt leaves no title, and a title further in is missed. `claude -r ID` still works, which makes these notes.',
  repair:
    '`fix --only picker` sets the entry point to `cli`, clears the sidechain and team marks, and appends a title. Rename a misnamed file yourself.',
  clients: 'Sessions from the SDK are hidden on purpose from 2.1.90.',
  errors: /Session \S+ was not found|^\(session\)$|missing from the picker|not listed/i,
  *find(session, context) {
    const filing = context.filing?.isInProject ? context.filing : undefined;
    const first = session.nodes[0]?.line;
    if (first?.isSidechain && filing && isUuid(filing.id))
      yield note(first, "the picker hides this session, because its first line is marked as a subagent's", {
        action: 'clear the mark',
        apply(draft) {
          for (const line of session.isSubagent ? session.lines : [first])
            if (line.isSidechain) draft.set(line, { isSidechain: false });
        },
      });
    if (!first || session.isSubagent || !session.leaf) return;
    const unseen = [...outOfSight(session)];
    yield* [...ofTeam(session, first), ...unseen];
    if (session.skipped) return;
    const { entrypoint, sessionId } = first.peek();
    if (filing && !isUuid(filing.id)) yield note(undefined, 'the picker lists only files named <uuid>.jsonl');
    else if (filing && sessionId && sessionId !== filing.id && session.leaf.line.peek().sessionId !== filing.id) {
      yield note(first, "the lines carry another session's id; the file's name decides, so a resume still works");
    }
    const isHidden = asString(entrypoint)?.startsWith('sdk-');
    if (isHidden || (!entrypoint && session.imported.size)) {
      yield note(
        first,
        isHidden
          ? 'the picker hides this session, because a script started it'
          : 'with no entrypoint, one `claude -p` would hide this session from the picker',
        {
          action: 'set the entry point to cli',
          apply(draft) {
            for (const line of session.lines)
              if (line === first || asString(line.uuid && line.peek().entrypoint)?.startsWith('sdk-'))
                draft.set(line, { entrypoint: 'cli' });
          },
        },
      );
    }
    if (!unseen.length) yield* untitled(session, first);
  },
};
