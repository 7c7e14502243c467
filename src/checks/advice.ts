import type { Topic } from './check.ts';

/** Errors whose cause is not in a session file, so that no check can find it. */
export const ADVICE: readonly Topic[] = [
  {
    id: 'project-folder',
    summary: 'The session is filed under another project folder.',
    cause:
      "The client files sessions under a name made from the project's path. After the project is renamed or moved, it looks in the wrong place.",
    repair:
      '`cdce doctor --all` finds the session, and `cdce move TARGET --cwd DIR` gives it to the new folder. Do not copy it: with two copies the client finds neither.',
    clients: '2.1.114 looks only in the current project. From 2.1.223, `claude -r ID` finds it anywhere.',
    errors: /No conversations? found (to (resume|continue)|with session ID)/i,
  },
  {
    id: 'system-message',
    summary: 'The client put a system message in the wrong place.',
    cause: 'The client builds these from reminders and attachments as it sends a request. They are not in the file.',
    repair: 'Update the client.',
    clients: 'Fixed in 2.1.280.',
    subjects: ['system-message'],
  },
  {
    id: 'binary-output',
    summary: 'The request arrived cut short.',
    cause:
      'Binary bytes in tool output are suspected, but this is unproven. A proxy that cuts requests gives the same error.',
    repair: 'Restart the client. If it comes back, `/rewind` to before the command that printed binary data.',
    clients: 'Reported on 2.1.270 and 2.1.271.',
    subjects: ['cut-request'],
  },
  {
    id: 'gateway',
    summary: 'A gateway refuses part of the request that is not the conversation.',
    cause:
      'The error is about `tools.`, `context_management`, or a setting such as `max_tokens` or `thinking.budget_tokens`. A proxy does not pass on a beta header that the client relies on, or the model does not take that setting.',
    repair:
      'Update the gateway, let it forward the `anthropic-beta` header, or change the setting. The session file is fine.',
    clients: 'All versions.',
    subjects: ['gateway', 'setting'],
  },
  {
    id: 'thinking-wanted',
    summary: 'The vendor demands its thinking back, and part of it is missing.',
    cause:
      'DeepSeek, Kimi, Gemini and others want the reasoning of each reply that called a tool. A gateway dropped it, it was stripped, or those replies came from another model.',
    repair:
      '`fix` removes no thinking from such a session. If `cdce strip-thinking` did, `cdce undo` brings it back. Otherwise update the gateway, turn thinking off, or `/rewind` to before the change of model.',
    clients: 'All versions.',
    subjects: ['thinking-wanted'],
  },
  {
    id: 'usage-policy',
    summary: 'The API declined the request because of its content.',
    cause: 'This is a decision about what was said, and not damage to the file.',
    repair: 'None. `/rewind` to before the prompt, or start a new session.',
    clients: 'All versions.',
    subjects: ['policy'],
  },
  {
    id: 'service',
    summary: 'The service was busy or out of reach, or the account could not be used.',
    cause: 'A rate limit, an outage, a lost connection or an expired login. The session file is fine.',
    repair: 'Wait, or log in again, and resume.',
    clients: 'All versions.',
    subjects: ['service'],
  },
];
