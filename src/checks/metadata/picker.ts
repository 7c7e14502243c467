import type { Problem } from '../../engine/step.ts';
import { asString } from '../../session/json.ts';
import { isUuid } from '../../session/record/ids.ts';
import type { Line } from '../../session/record/line.ts';
import type { Session } from '../../session/resume/session.ts';
import { pickerView } from '../../session/resume/title.ts';
import { preview } from '../../session/text/words.ts';
import { type Check, note } from '../check.ts';

function* untitled({ lines }: Session, first: Line): Generator<Problem> {
  const [head, tail] = pickerView(lines);
  if (head.some((line) => line.isPrompt || line.title) || tail.some((line) => line.title)) return;
  const given = lines.findLast((line) => line.type === 'custom-title')?.title;
  const customTitle = given ?? preview(lines.find((line) => line.prompt)?.prompt ?? 'Untitled session');
  yield note(first, 'the picker lists the session with no title, since its first prompt is too long to read', {
    action: 'append a title',
    apply: (draft) => draft.append({ type: 'custom-title', customTitle, sessionId: first.peek().sessionId }),
  });
}

export const picker: Check = {
  id: 'picker',
  phase: 'metadata',
  readsHistory: true,
  summary: "The client's picker lists the session, under a title.",
  cause:
    'The picker hides sessions that `claude -p` or the SDK started, files not named `<uuid>.jsonl`, and those whose first line is a sidechain. It reads 64 KiB from each end, so a long first prompt leaves no title. `claude -r ID` still works, which makes these notes.',
  repair:
    '`fix --only picker` sets the entry point to `cli`, clears the sidechain mark and appends a title. Rename a misnamed file yourself.',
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
    if (!first || session.isSubagent || session.skipped || !session.leaf) return;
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
    yield* untitled(session, first);
  },
};
