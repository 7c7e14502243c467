import { type Check, error, note } from '../check.ts';

export const noConversation: Check = {
  id: 'no-conversation',
  phase: 'metadata',
  summary: 'The file holds a conversation.',
  cause:
    'The client leaves files of metadata alone when a session is opened and not used, which is a note. A generated title shows that there was a conversation: it was overwritten, or never saved, as when CLAUDE_CODE_CHILD_SESSION is inherited.',
  repair:
    "None is possible. Look in `cdce undo --list` and your own backups. The session's `subagents/` and `tool-results/` folders may survive, and `history.jsonl` in the config folder may hold your prompts.",
  clients: 'Reported from 2.1.168 to 2.1.215.',
  mayCause: /No conversation found/i,
  *find(session) {
    if (session.isEmpty || session.lines.some((line) => line.isMessage)) return;
    const title = session.lines.find((line) => line.type === 'ai-title');
    if (!title) yield note(undefined, 'the file holds no conversation, so there is nothing to resume');
    else
      yield {
        ...error(title, 'only metadata is left of this conversation, and no repair can bring it back'),
        next: 'explain no-conversation',
      };
  },
};
