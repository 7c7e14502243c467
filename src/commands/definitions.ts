import type { Argv, Options } from 'yargs';
import { takingAnyWord } from './arguments.ts';

/** 0: fine. 1: errors or warnings remain. 2: could not run, or refused. */
export type ExitStatus = 0 | 1 | 2;

const flag = (describe: string) => ({ type: 'boolean', describe }) as const;
const value = (describe: string) => ({ type: 'string', requiresArg: true, describe }) as const;
const amount = (describe: string) => ({ type: 'number', requiresArg: true, describe }) as const;
const values = (describe: string) => ({ ...value(describe), array: true }) as const;
const ids = (describe: string) => ({
  ...values(describe),
  coerce: (given: string[]) => given.flatMap((list) => list.split(',')).map((id) => id.trim()),
});

const TARGET = 'A file, a folder, a session id or the start of one, a title, or `current`';
const word = <Name extends string>(cli: Argv, name: Name, describe = TARGET) =>
  takingAnyWord(cli.positional(name, { type: 'string', describe }), name);
const words = <Name extends string>(cli: Argv, name: Name, describe = TARGET) =>
  takingAnyWord(cli.positional(name, { type: 'string', array: true, describe }), name);
const targets = (cli: Argv) => words(cli, 'targets');

const all = flag('Every session of every project');
const dryRun = flag('Show what would change, and write nothing');
const diff = flag('Show which messages come back or go, and which fields change');
const json = flag('Print the result as JSON');
const out = value('Write the result to this file (- for stdout), and leave the original alone');
const redact = flag('Leave titles and prompts out, to share the report');
const port = { ...amount('The port to listen on, at 127.0.0.1'), default: 8765 };
const maxTokens = (fallback: string) =>
  value(`The budget for what a resume sends: 60000, 60k or 25% (default ${fallback})`);

const checking = {
  all,
  strict: flag('Apply the five invariants in full, to every record'),
  only: ids('Run only these checks (ids, with commas)'),
  ignore: ids('Skip these checks'),
  json,
  redact,
} satisfies Record<string, Options>;

const importing = {
  cwd: value('The project that the session belongs to (default: this folder)'),
  'session-id': value("The session's id (default: the chat's own)"),
  slug: value('Stamped on every line (default: from title and id)'),
  version: value('The client version stamped on lines (default 2.1.114)'),
  'git-branch': value("The gitBranch field (default: the project's, else master)"),
  'keep-tools': flag('Keep tool calls as blocks, and not as text'),
  'flatten-thinking': flag('Keep thinking as <thinking> text'),
  branch: value('Take the branch that this message id lies on'),
  'max-tokens': maxTokens('150k'),
  archive: value('Also keep a readable copy under this folder'),
  out: value('Write the session to this file (- for stdout)'),
  'dry-run': dryRun,
  json,
} satisfies Record<string, Options>;

/** Each command's options. They stand apart from its code, which is loaded only when it runs. */
export const builders = {
  doctor: (cli: Argv) =>
    targets(cli)
      .options({
        ...checking,
        format: { choices: ['text', 'json', 'github'] as const, describe: 'github gives CI annotations' },
      })
      .example([
        ['$0 doctor', "Check this project's sessions"],
        ['$0 doctor "Checkout flow"', 'Check one session, by title'],
        ['$0 doctor --strict fixtures/', 'Validate a folder in CI'],
      ]),
  fix: (cli: Argv) =>
    targets(cli)
      .options({
        ...checking,
        leaf: value('Make the branch that ends at this id live'),
        join: flag('Send the other branches too, in the order of time; with --leaf, only that one'),
        parent: value('The line that a cut-off prompt follows, where the file does not say'),
        'drop-media': {
          type: 'string',
          array: true,
          describe: 'Replace the images and PDFs on these lines, or all, with text, and save them',
        },
        'dry-run': dryRun,
        diff,
        out,
      })
      .example([
        ['$0 fix 4f2a9c1e', 'Repair one session'],
        ['$0 fix 4f2a9c1e --drop-media 12', 'Take out the image on line 12'],
        ['$0 fix 4f2a9c1e --diff --dry-run', 'See what a repair would change'],
        ['$0 fix --all --dry-run', 'See what needs repair anywhere'],
      ]),
  find: (cli: Argv) =>
    words(cli, 'words', 'Words that were all said in the session; quote a phrase')
      .options({
        project: value('Only this project: its path, or the name of its folder'),
        since: value('Only sessions that changed since then: 12h, 3d, 2w, or a date'),
        tools: flag('Search tool calls, their output and subagents too'),
        sort: { choices: ['best', 'date', 'size'] as const, describe: 'Default: best with words, else date' },
        limit: amount('Show so many sessions; 0 for all'),
        json,
      })
      .example([
        ['$0 find webhook "rate limit"', 'Find a word and a phrase'],
        ['$0 list --project . --since 2w', "List this project's recent sessions"],
        ['$0 list --sort size', 'See where the disk went'],
      ]),
  show: (cli: Argv) =>
    word(cli, 'target')
      .demandOption('target')
      .options({
        format: {
          choices: ['text', 'markdown', 'html', 'json'] as const,
          describe: 'Default: by the ending of --out, else text',
        },
        tools: flag("Unfold tool calls, their output and the client's notes"),
        branches: flag('Unfold the branches that were rewound'),
        context: flag('Show what fills the context, and not the conversation'),
        out: value('Write to this file'),
        json,
      })
      .example([
        ['$0 show 4f2a9c1e | less', 'Read a session'],
        ['$0 show 4f2a9c1e --out chat.html', 'Export it as one page'],
      ]),
  anonymize: (cli: Argv) =>
    word(cli, 'target')
      .demandOption('target')
      .options({ out: { ...value('The new file to write (- for stdout)'), demandOption: true }, json })
      .example('$0 anonymize 4f2a9c1e --out bug.jsonl', 'Make a copy for a bug report'),
  stripThinking: (cli: Argv) =>
    targets(cli)
      .options({
        all,
        'flattened-only': flag('Only <thinking> text. Signed thinking after it still has to go'),
        'dry-run': dryRun,
        diff,
        out,
        json,
        redact,
      })
      .example('$0 strip-thinking 4f2a9c1e', 'Remove all thinking'),
  scrub: (cli: Argv) =>
    targets(cli)
      .options({
        all,
        // yargs takes no lone dash for an array's value.
        text: {
          ...value('Erase this too, and repeat it for more; - reads them from stdin, one a line'),
          coerce: (given: string | string[]) => [given].flat(),
        },
        'dry-run': flag('List the secrets, masked, and write nothing'),
        json,
      })
      .example([
        ['$0 scrub --all --dry-run', 'See which secrets your sessions hold'],
        ['$0 scrub 4f2a9c1e', 'Erase those of one session, for good'],
        ['$0 scrub --all --text - < words', 'Erase what no rule knows'],
      ]),
  undo: (cli: Argv) =>
    word(cli, 'target')
      .options({
        list: flag('List the changes that can be taken back; with no target, the recent ones of all sessions'),
        prune: flag('Delete all backups but the newest'),
        'dry-run': dryRun,
        json,
      })
      .conflicts('list', 'prune')
      .example([
        ['$0 undo 4f2a9c1e', "Take back cdce's last change"],
        ['$0 undo --list', 'See what cdce has changed lately'],
      ]),
  guard: (cli: Argv) =>
    cli
      .positional('action', { choices: ['on', 'off', 'status'] as const, default: 'status' as const })
      .options({ json })
      .example([
        ['$0 guard on', 'Have sessions repaired and kept from now on'],
        ['$0 guard status', 'See whether it runs, and what it repaired'],
      ]),
  trim: (cli: Argv) =>
    word(cli, 'target')
      .demandOption('target')
      .options({ 'max-tokens': maxTokens("by the model's window"), 'dry-run': dryRun, diff, json, redact })
      .example([
        ['$0 trim 4f2a9c1e', 'Get past "Prompt is too long"'],
        ['$0 trim 4f2a9c1e --max-tokens 25%', 'Keep the dialogue, in a quarter'],
      ]),
  move: (cli: Argv) =>
    targets(cli)
      .demandOption('targets')
      .options({ cwd: { ...value("The project's new folder"), demandOption: true }, 'dry-run': dryRun, json })
      .example([
        ['$0 move 4f2a9c1e --cwd ~/shop', 'Move one session'],
        ['$0 move ~/old --cwd ~/new', 'Follow a renamed project, with its memory, prompts and settings'],
        ['$0 move /Users/me --cwd ~', 'Follow all projects to a new machine'],
      ]),
  convert: (cli: Argv) =>
    words(cli, 'inputs', 'A conversation.json, an account export (JSON, zip or folder), or - for stdin')
      .version(false)

      .options({
        list: flag('List the chats, and convert nothing'),
        chat: values('Choose a chat by id or address, or by words of its title or its text'),
        all: flag('Convert every chat'),
        project: value('Attach a claude.ai project of the export, by name or id'),
        'files-dir': value('Where FILE_UUID.EXT files are (default: beside the input)'),
        ...importing,
      })
      .conflicts('all', 'chat')
      .example([
        ['$0 convert conversation.json', 'Import a chat into this project'],
        ['$0 convert export.zip --list', 'See what an export holds'],
        ['$0 convert export.zip --chat tax', 'Import one of its chats'],
      ]),
  grab: (cli: Argv) =>
    cli
      .version(false)
      .options({ port, ...importing })
      .example('$0 grab', 'Import the chat open in your browser'),
  relay: (cli: Argv) =>
    word(cli, 'dir', 'Where uploads are saved')
      .demandOption('dir')
      .options({ port })
      .example('$0 relay ./chat', 'Receive files from a claude.ai tab'),
  explain: (cli: Argv) =>
    words(cli, 'words', "A check's id or a pasted error; none lists the checks")
      .options({ json })
      .example([
        ['$0 explain parent-chain', 'Read about a check'],
        ['$0 explain "Prompt is too long"', 'Look up an error'],
      ]),
};

export type Args<Name extends keyof typeof builders> = Awaited<ReturnType<(typeof builders)[Name]>['argv']>;
