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
    errors: /role .?system.? must precede/i,
  },
  {
    id: 'binary-output',
    summary: 'The request arrived cut short.',
    cause:
      'Binary bytes in tool output are suspected, but this is unproven. A proxy that cuts requests gives the same error.',
    repair: 'Restart the client. If it comes back, `/rewind` to before the command that printed binary data.',
    clients: 'Reported on 2.1.270 and 2.1.271.',
    errors: /not valid JSON: unexpected end of data/i,
  },
  {
    id: 'gateway',
    summary: 'A gateway refuses part of the request that is not the conversation.',
    cause:
      'The path in the error starts with `tools.` or `context_management`. A proxy does not pass on a beta header that the client relies on.',
    repair: 'Update the gateway, or let it forward the `anthropic-beta` header. The session file is fine.',
    clients: 'All versions.',
    errors: /(\btools\.|context_management).*Extra inputs are not permitted/i,
  },
  {
    id: 'usage-policy',
    summary: 'The API declined the request because of its content.',
    cause: 'This is a decision about what was said, and not damage to the file.',
    repair: 'None. `/rewind` to before the prompt, or start a new session.',
    clients: 'All versions.',
    errors: /Usage Policy/i,
  },
  {
    id: 'service',
    summary: 'The service was busy or out of reach, or the account could not be used.',
    cause: 'A rate limit, an outage, a lost connection or an expired login. The session file is fine.',
    repair: 'Wait, or log in again, and resume.',
    clients: 'All versions.',
    errors:
      /overloaded|rate.?limit|usage limit|hit your limit|API Error: (401|403|429|5\d\d)|Connection error|timed out|Invalid API key|Credit balance|\/login/i,
  },
];
