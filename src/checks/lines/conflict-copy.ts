import { sentBesides } from '../../engine/branches.ts';
import { Line } from '../../session/record/line.ts';
import { countMessages } from '../../session/resume/sent.ts';
import { pathTo } from '../../session/resume/tree.ts';
import { count, preview } from '../../session/text/words.ts';
import { type Check, note, warning } from '../check.ts';

export const conflictCopy: Check = {
  id: 'conflict-copy',
  phase: 'lines',
  summary: "No sync tool's copy beside the session goes on further than the session.",
  cause:
    'Two machines wrote the session, and a sync tool kept the older version under its name and the newer one as a conflict copy, which the client never opens.',
  repair:
    'Appends the rest from the copy, which stays as it is. Where both versions have gone on, it is a note: append the copy to the session, and run `cdce fix TARGET --join`.',
  clients: 'All versions.',
  *find(session, { filing }) {
    for (const { name, lines } of filing?.conflictCopies ?? []) {
      const shared = lines.findLastIndex((line) => line.isLink && session.nodeOf(line));
      const rest = lines.slice(shared + 1);
      const missing = countMessages(rest);
      if (shared < 0 || !missing) continue;
      const theirs = new Set(lines.map(({ uuid }) => uuid));
      const from = session.nodeOf(lines[shared] as Line)?.index ?? 0;
      const message = `${preview(name, 120)} holds ${count(missing, 'later message')} that this file lacks`;
      if (session.nodes.slice(from).some(({ line }) => line.isMessage && !theirs.has(line.uuid))) {
        yield { ...note(undefined, `${message}, and this file has gone on too`), next: 'explain conflict-copy' };
        continue;
      }
      const last = session.lines.at(-1) as Line;
      yield warning(undefined, message, {
        action: 'append them',
        apply(draft) {
          // Lines with no uuid that follow the last shared link may be here already.
          const own = new Set(
            session.lines.slice(session.lines.findLastIndex(({ isLink }) => isLink)).map(({ text }) => text),
          );
          const added = rest.filter((line) => line.type && (line.isLink || !own.has(line.text)));
          draft.replace(last, [last, ...added.map((line) => Line.restored(line.text, last.number, line.read()))]);
          for (const { parent } of added.filter(({ isLink, parent }) => isLink && session.byUuid.has(parent ?? '')))
            draft.release(sentBesides(session, pathTo(session.byUuid.get(parent ?? ''))), 'you had rewound past them');
          if (added.some(({ isBoundary }) => isBoundary))
            draft.release(sentBesides(session, []), 'a compaction stands for them');
        },
      });
      return;
    }
  },
};
